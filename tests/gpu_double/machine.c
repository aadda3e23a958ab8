/* The double's faults, its clock and its memory. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for syscall() and MAP_ANONYMOUS */
#include "gpu_double/double.h"

#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
    MOST_ALLOCATIONS = 256
};

_Thread_local double now_s;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* As on a GPU, the processor cannot read the address that it is given. */
static struct allocation {
    char *address;
    char *bytes;
    size_t size;
    int gpu;
} allocations[MOST_ALLOCATIONS];

bool has_fault(const char *name)
{
    const char *fault = getenv("GPU_DOUBLE_FAULT");
    const char *node = getenv("SLURMD_NODENAME");
    size_t length = strlen(name);
    if (!fault || strncmp(fault, name, length) != 0)
        return false;
    return !fault[length] || (fault[length] == '@' && node && !strcmp(fault + length + 1, node));
}

int own_clique(void)
{
    const char *cliques = getenv("GPU_DOUBLE_CLIQUES");
    const char *node = getenv("SLURMD_NODENAME");
    return cliques ? cliques[node ? strtol(node + strlen("node"), NULL, 10) : 0] - '0' : -1;
}

int gpu_count(void)
{
    return has_fault("no_gpu") ? 0 : has_fault("one_gpu") ? 1 : own_clique() >= 0 ? 4 : 8;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's are reserved */
int clock_gettime(clockid_t clock, struct timespec *time)
{
    if (clock != CLOCK_MONOTONIC_RAW)
        return (int)syscall(SYS_clock_gettime, clock, time);
    *time = (struct timespec){(time_t)now_s, (long)(1e9 * (now_s - floor(now_s)))};
    return 0;
}

/* A test has more ranks than processors. One that yields still spins, and on a busy machine loses a
 * whole time slice at each turn, so it sleeps instead. */
int sched_yield(void)
{
    return nanosleep(&(struct timespec){.tv_nsec = 1000}, NULL);
}

model_prediction planted(model_query query, bool on_bare_links)
{
    static model_system *systems[2];
    const char *name = getenv("GPU_DOUBLE_SYSTEM");
    const model_override bare = {"library", "ideal", 0};
    pthread_mutex_lock(&lock);
    if (!systems[0] && model_system_open(name ? name : "dgx-h100", &systems[0], NULL) == MODEL_OK)
        model_system_derive(systems[0], &bare, 1, &systems[1], NULL);
    pthread_mutex_unlock(&lock);
    model_prediction prediction = MODEL_PREDICTION_INIT;
    if (model_predict(systems[on_bare_links], &query, &prediction) == MODEL_OK)
        return prediction;
    if (!query.algorithm && !query.protocol)
        abort();
    prediction.time_s = NAN;
    return prediction;
}

void stream_add_work(cudaStream_t stream, double duration_s)
{
    stream->done_s = fmax(stream->done_s, now_s) + duration_s;
    now_s += PLANTED_LAUNCH_S;
}

static char *map(size_t size, int protection)
{
    return mmap(NULL, size, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
}

cudaError_t cudaMemGetInfo(size_t *free, size_t *total)
{
    *total = (size_t)80 << 30;
    *free = has_fault("full_gpu") && current_gpu() == 3 ? 900 << 20 : *total;
    return cudaSuccess;
}

cudaError_t cudaMalloc(void **devPtr, size_t size)
{
    if (has_fault("filling_gpu") && current_gpu() == 3)
        return cudaErrorMemoryAllocation;
    pthread_mutex_lock(&lock);
    struct allocation *added = allocations;
    while (added->address)
        if (++added == allocations + MOST_ALLOCATIONS)
            abort(); /* the caller leaks */
    char *bytes = map(size, PROT_READ | PROT_WRITE);
    /* Readable memory registers for RDMA, as a GPU's does with nvidia-peermem. */
    *devPtr = has_fault("gpudirect") ? bytes : map(size, PROT_NONE);
    *added = (struct allocation){*devPtr, bytes, size, current_gpu()};
    pthread_mutex_unlock(&lock);
    return cudaSuccess;
}

cudaError_t cudaFree(void *devPtr)
{
    cudaError_t result = cudaErrorInvalidValue;
    pthread_mutex_lock(&lock);
    for (struct allocation *item = allocations; item < allocations + MOST_ALLOCATIONS; item++) {
        if (item->address != devPtr)
            continue;
        munmap(item->address, item->size);
        if (item->bytes != item->address)
            munmap(item->bytes, item->size);
        *item = (struct allocation){0};
        result = cudaSuccess;
    }
    pthread_mutex_unlock(&lock);
    return result;
}

void *device_bytes(int gpu, const void *address, size_t bytes)
{
    void *found = NULL;
    pthread_mutex_lock(&lock);
    for (struct allocation *item = allocations; !found && item < allocations + MOST_ALLOCATIONS;
         item++) {
        uintptr_t offset = (uintptr_t)address - (uintptr_t)item->address;
        if (item->gpu == gpu && offset < item->size && bytes <= item->size - offset)
            found = item->bytes + offset;
    }
    pthread_mutex_unlock(&lock);
    return found;
}

cudaError_t cudaHostAlloc(void **pHost, size_t size, unsigned int flags)
{
    (void)flags;
    *pHost = malloc(size);
    return cudaSuccess;
}

cudaError_t cudaFreeHost(void *ptr)
{
    free(ptr);
    return cudaSuccess;
}
