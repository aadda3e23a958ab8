/* Starts `calibrate run` as an operator would, and reads what it leaves in the folder "out". */
#ifndef TESTS_CALIBRATE_LAUNCH_H
#define TESTS_CALIBRATE_LAUNCH_H

#include "calibrate/synthetic.h"
#include "measure/check/samples.h"
#include "measure/support/json_values.h"

typedef struct launch {
    const char *arguments; /* after `calibrate run --output out` */
    int status;            /* that it must exit with; ANY_FAILURE for any but 0 */
    int ranks;             /* under mpirun, on this host's shared memory; 0 starts it alone */
    int ranks_per_node;    /* if set, the ranks take themselves to be on node0, node1, ... */
    const char *settings;  /* "NAME=value ...", for the environment of calibrate itself */
} launch;

enum {
    ANY_FAILURE = -1,
    STATUS_SKIPPED = 77
};

/* Fails if it hangs. */
outcome launched(launch how);

bool has_probe(const char *name);
bool has_mpirun(void);

/* These last until the next call. */
const sample_list *measured(void);
json_t *recorded(const char *key);

/* The timing of that layer, mode and query among those measured; it must be there. */
const measurement *timing_of(const sample_list *all, measurement wanted);

/* Ends the test program, with the status that CTest shows as skipped. */
_Noreturn void skip_suite(const char *reason);

#endif
