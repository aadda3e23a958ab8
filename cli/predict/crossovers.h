/* Which of several kernels is the quickest over which sizes. */
#ifndef FLITWISE_CLI_CROSSOVERS_H
#define FLITWISE_CLI_CROSSOVERS_H

#include "answer.h"

/* `rivals` has an answer for each kernel, on one system and group, `stride` answers apart. Returns
 * a row for each size at which a kernel starts to win: its `kernel`, `from_bytes` and `from`, in
 * words. */
json_t *crossover_rows(const answer *rivals, size_t count, size_t stride);

#endif
