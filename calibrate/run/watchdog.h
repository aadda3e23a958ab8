/* Ends a run that fails, stalls or is interrupted, and shows its progress meanwhile.
 *
 * Calls into MPI, NCCL and CUDA can block for ever, so a thread of its own keeps watch. Nothing is
 * unwound: each timing is already on disk, and the kernel frees what the process held. */
#ifndef CALIBRATE_WATCHDOG_H
#define CALIBRATE_WATCHDOG_H

#include "measure/support/errors.h"

#include <pthread.h>

enum {
    STATUS_RUN_FAILED = 1
};

typedef enum stage_kind {
    STAGE_TIMING,
    STAGE_SETTING_UP, /* may go four times as long without a heartbeat */
    STAGE_CONCLUDING  /* the fit: no timeout, and no progress bar */
} stage_kind;

/* It watches until the process ends. */
void watchdog_start(double timeout_s);

/* Ends the run if the thread cannot start. */
void start_thread(pthread_t *thread, void *(*main_function)(void *), void *argument);

/* Names this rank in messages. run_fail() calls `abort_all_ranks`. */
void watchdog_set_rank(int rank, const char *node, void (*abort_all_ranks)(void));

/* Sets a line to print after the cause, if the run ends early. */
void watchdog_set_advice(const char *advice);

/* Both restart the timeout. watchdog_stage() also names the activity for the bar and messages. */
PRINTF_LIKE(2) void watchdog_stage(stage_kind kind, const char *format, ...);
void watchdog_heartbeat(void);

/* Raises the timeout of the current stage to at least `silence_s`. */
void watchdog_raise_timeout(double silence_s);

/* Updates the progress bar. Returns false, and draws none, if standard error is no terminal. */
bool watchdog_show_progress(double done_fraction);

/* Prints a line on standard error without garbling the progress bar. */
PRINTF_LIKE(1) void run_print(const char *format, ...);

/* Prints the message, which should give the cause and the remedy, and ends the whole run. */
PRINTF_LIKE(1) _Noreturn void run_fail(const char *format, ...);

#endif
