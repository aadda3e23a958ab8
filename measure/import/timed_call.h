/* A timing from a tool that prints the operation and the ranks, and bandwidths to check them by. */
#ifndef MEASURE_TIMED_CALL_H
#define MEASURE_TIMED_CALL_H

#include "measure/import/timing_log.h"

/* Counts are doubles, as JSON holds them, until log_add_call() has checked them. */
typedef struct timed_call {
    const char *op; /* in any spelling; "" if not shown */
    double ranks;   /* 0 if not shown */
    double nodes;   /* likewise */
    double bytes;   /* as nccl-tests counts them */
    printed_number time_us;
    printed_number algorithm_gb_per_s;
    printed_number bus_gb_per_s;
    model_datatype datatype;
    measurement_layer layer;
} timed_call;

/* A bandwidth whose digits were not kept. It may have been rounded as in nccl-tests' table. */
static inline printed_number stored_rate(double gb_per_s)
{
    return (printed_number){gb_per_s, 0.005};
}

bool call_is_of(const timed_call *call, model_op op);

/* Whether size / time is the algorithm bandwidth. */
bool call_size_fits(const timed_call *call);

/* Whether busbw / algbw is the operation's bus factor on that many ranks. */
bool call_ranks_fit(const timed_call *call, double ranks);

/* Adds the row, or leaves it out with the reason. If neither the call nor a flag gives the
 * operation, the ranks or the nodes, the input fails with `ambiguity`. */
void log_add_call(timing_log *log, long line, const timed_call *call, const char *ambiguity);

#endif
