/* A stand-in for Cray MPICH as far as its start, which aborts if GPU support is on and its GPU
 * library is not linked. Otherwise it ends the process with a message. */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int MPI_Init_thread(void);

int MPI_Init_thread(void)
{
    const char *support = getenv("MPICH_GPU_SUPPORT_ENABLED");
    bool is_on = support && strcmp(support, "1") == 0;
    fputs(is_on ? "GTL library is not linked\n" : "MPI has started\n", stderr);
    _exit(is_on);
}

/* The others need only exist. */
#define ALIAS(name) int MPI_##name(void) __attribute__((alias("MPI_Init_thread")));
/* clang-format off */
ALIAS(Abort) ALIAS(Allgather) ALIAS(Allreduce) ALIAS(Alltoall) ALIAS(Bcast) ALIAS(Comm_free)
ALIAS(Comm_rank) ALIAS(Comm_set_errhandler) ALIAS(Comm_size) ALIAS(Comm_split) ALIAS(Error_string)
ALIAS(Finalize) ALIAS(Gather) ALIAS(Get_library_version) ALIAS(Ibarrier) ALIAS(Recv) ALIAS(Reduce)
ALIAS(Reduce_scatter_block) ALIAS(Scatter) ALIAS(Send) ALIAS(Sendrecv) ALIAS(Test)
