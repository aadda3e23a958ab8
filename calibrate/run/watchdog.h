/* Ends a run that fails, stalls or is interrupted, and shows its progress meanwhile.
 *
 * Calls into MPI, NCCL and CUDA can block for ever, so a thread of its own keeps watch. Nothing is
 * unwound: each timing is already on disk, and the kernel frees what the process held. */
#ifndef CALIBRATE_WATCHDOG_H
#define CALIBRATE_WATCHDOG_H

#include "measure/support/errors.h"

enum {
    STATUS_RUN_FAILED = 1
};

typedef enum stage_kind {
    STAGE_TIMING,
    STAGE_SETTING_UP, /* may be silent for four times as long */
    STAGE_CONCLUDING  /* waits for nobody, and draws no bar */
} stage_kind;

void watchdog_start(double timeout_s);
void watchdog_stop(void);

/* For a rank among several. `end_others` is called by run_fail(). */
void watchdog_set_rank(int rank, const char *node, void (*end_others)(void));

/* Printed after the cause of any early end. */
void watchdog_set_advice(const char *advice);

/* Says what is going on, for the progress bar and for messages. It is a sign of life too. */
PRINTF_LIKE(2) void watchdog_stage(stage_kind kind, const char *format, ...);
void watchdog_note_life(void);

/* For a stage that is known to be slow, whatever the timeout. */
void watchdog_wait_at_least(double silence_s);

/* Draws a bar from now on, if standard error is a terminal. Returns whether it is one. */
bool watchdog_show_progress(double done_fraction);

/* Prints a line on standard error without tearing the bar. */
PRINTF_LIKE(1) void run_say(const char *format, ...);

/* Give the cause and the remedy. */
PRINTF_LIKE(1) _Noreturn void run_fail(const char *format, ...);

#endif
