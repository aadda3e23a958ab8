#include "fit/parallel.h"

#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

enum {
    MAX_HELPERS = 15
};

typedef struct job_queue {
    atomic_size_t next;
    size_t count;
    parallel_job *job;
    void *context;
} job_queue;

static void *take_jobs(void *context)
{
    job_queue *queue = context;
    for (size_t index = queue->next++; index < queue->count; index = queue->next++)
        queue->job(index, queue->context);
    return NULL;
}

void parallel_run(size_t count, parallel_job *job, void *context)
{
    job_queue queue = {.count = count, .job = job, .context = context};
    long cores = sysconf(_SC_NPROCESSORS_ONLN);
    pthread_t helpers[MAX_HELPERS];
    size_t started = 0;
    while (started < MAX_HELPERS && (long)started + 1 < cores && started + 1 < count &&
           pthread_create(&helpers[started], NULL, take_jobs, &queue) == 0)
        started++;
    take_jobs(&queue);
    while (started > 0)
        pthread_join(helpers[--started], NULL);
}
