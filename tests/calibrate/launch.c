#include "calibrate/launch.h"

#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    STATUS_TIMED_OUT = 124
};

/* Open MPI never frees its own memory. Whatever job runs the tests, they are not its tasks. */
static const char *launcher(launch how)
{
    const char *clean = "unset SLURM_NTASKS SLURM_STEP_NUM_TASKS SLURM_JOBID SLURM_JOB_ID "
                        "SLURMD_NODENAME; timeout 600";
    if (how.ranks == 0)
        return clean;
    return text_printf(
        "export ASAN_OPTIONS=detect_leaks=0; %s " MPIRUN
        " --allow-run-as-root --oversubscribe --bind-to none --mca mpi_yield_when_idle 1 "
        "--mca oob_tcp_if_include lo --mca pml ob1 --mca btl self,vader -n %d",
        clean, how.ranks);
}

outcome launched(launch how)
{
    const char *node =
        how.ranks_per_node == 0
            ? ""
            : text_printf("SLURMD_NODENAME=node$((OMPI_COMM_WORLD_RANK / %d))", how.ranks_per_node);
    /* A busy machine must not pass for a peer that has died. */
    const char *timeout = strstr(how.arguments, "--timeout") ? "" : "--timeout 200s";
    write_text(".rank", text_printf("exec env %s %s '" CALIBRATE "' run --output out %s %s\n", node,
                                    how.settings ? how.settings : "", timeout, how.arguments));
    int status = system(text_printf("%s sh .rank </dev/null >.out 2>.err", launcher(how)));
    outcome result = {WEXITSTATUS(status), read_text(".out"), read_text(".err")};
    ck_assert_msg(
        WIFEXITED(status) && result.status != STATUS_TIMED_OUT &&
            (how.status == ANY_FAILURE ? result.status != 0 : result.status == how.status),
        "status %d: %.1500s", result.status, result.err);
    return result;
}

bool has_probe(const char *name)
{
    return strstr(PROBES, name) != NULL;
}

bool has_mpirun(void)
{
    return has_probe("mpi") && access(MPIRUN, X_OK) == 0;
}

const sample_list *measured(void)
{
    static sample_list all;
    model_error error;
    sample_list_clear(&all);
    ck_assert_msg(
        sample_list_read(&all, (char *[]){"out/measurements.csv"}, 1, (import_hints){0}, &error),
        "%s", error.message);
    return &all;
}

json_t *recorded(const char *key)
{
    static json_t *document;
    json_decref(document);
    document = json_load_file("out/run.json", 0, NULL);
    ck_assert_ptr_nonnull(json_object_get(document, key));
    return json_object_get(document, key);
}

const measurement *timing_of(const sample_list *all, measurement wanted)
{
    for (size_t i = 0; i < all->count; i++) {
        const measurement *row = &all->items[i].timing;
        if (row->layer == wanted.layer && row->mode == wanted.mode &&
            row->memory == wanted.memory && row->query.op == wanted.query.op &&
            row->query.ranks == wanted.query.ranks && row->query.nodes == wanted.query.nodes &&
            row->query.bytes == wanted.query.bytes &&
            row->query.destination == wanted.query.destination)
            return row;
    }
    ck_abort_msg("no timing of %s on %d ranks over %d nodes",
                 model_word(MODEL_WORDS_OP, wanted.query.op), wanted.query.ranks,
                 wanted.query.nodes);
    return NULL;
}

void skip_suite(const char *reason)
{
    printf("Skipped: %s\n", reason);
    exit(STATUS_SKIPPED);
}
