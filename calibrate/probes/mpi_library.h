/* MPI, loaded at run time. Handles such as MPI_FLOAT are valid only after mpi_join() succeeds. */
#ifndef CALIBRATE_MPI_LIBRARY_H
#define CALIBRATE_MPI_LIBRARY_H

#include "run/dynamic_library.h"
#include "run/team.h"

#include <mpi.h>

/* clang-format off */
#define MPI_FUNCTIONS(X)                                                                           \
    X(MPI_Abort) X(MPI_Allgather) X(MPI_Allreduce) X(MPI_Alltoall) X(MPI_Bcast) X(MPI_Comm_free)   \
    X(MPI_Comm_rank) X(MPI_Comm_set_errhandler) X(MPI_Comm_size) X(MPI_Comm_split)                 \
    X(MPI_Error_string) X(MPI_Finalize) X(MPI_Gather) X(MPI_Get_library_version) X(MPI_Ibarrier)   \
    X(MPI_Init_thread) X(MPI_Reduce) X(MPI_Reduce_scatter_block) X(MPI_Scatter)                    \
    X(MPI_Sendrecv) X(MPI_Test)
/* clang-format on */

typedef struct mpi_library {
    MPI_FUNCTIONS(FUNCTION_POINTER)
    MPI_Comm world;
    MPI_Datatype byte_type, float_type, double_type;
    MPI_Op sum, max;
} mpi_library;

extern mpi_library mpi;

/* Ends the run if the call fails. */
#define MPI_MUST(function, ...) mpi_require(mpi.function(__VA_ARGS__), #function)
void mpi_require(int result, const char *function);

/* The communicator of the world, or of a team that was split from it. */
MPI_Comm mpi_communicator(const team *group);

#endif
