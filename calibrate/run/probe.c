#include "run/probe.h"

#include "run/watchdog.h"
#include "run/world.h"

const char *const probe_words[] = {"cuda", "verbs", "nccl", "mpi"};

const probe *probe_at(probe_id id)
{
    static const probe *const built[PROBE_COUNT + 1] = {
#ifdef HAVE_CUDA
        [PROBE_CUDA] = &cuda_probe,
#endif
#ifdef HAVE_VERBS
        [PROBE_VERBS] = &verbs_probe,
#endif
#ifdef HAVE_NCCL
        [PROBE_NCCL] = &nccl_probe,
#endif
#ifdef HAVE_MPI
        [PROBE_MPI] = &mpi_probe,
#endif
        [PROBE_COUNT] = NULL};
    return built[id];
}

static bool discover(session *self, probe_id id, model_error *why_not)
{
    static const char *const libraries[] = {"the CUDA toolkit", "libibverbs", "NCCL", "MPI"};
    const probe *which = probe_at(id);
    if (!which)
        return error_set(why_not, "calibrate was built without %s; install it and build again",
                         libraries[id]);
    return !which->discover || which->discover(self, why_not);
}

/* The worst of the ranks' answers, with its reason. That names the node, unless all say the same.
 */
static readiness agree(session *self, readiness mine, model_error *why_not)
{
    readiness worst = (readiness)team_max(self->world, mine);
    if (team_max(self->world, mine != worst) > 0 && mine == worst)
        error_prefix(why_not, "on %s, ", self->nodes.nodes[self->nodes.own_node].name);
    if (worst != PROBE_READY)
        team_agrees(self->world, mine != worst, why_not);
    return worst;
}

bool probes_prepare(session *self, model_error *error)
{
    const run_options *options = self->options;
    model_error reasons[PROBE_COUNT];
    bool is_found[PROBE_COUNT];
    watchdog_stage(STAGE_SETTING_UP, "discovering the hardware");
    for (probe_id id = 0; id < PROBE_COUNT; id++)
        is_found[id] = discover(self, id, &reasons[id]);
    self->nodes = cluster_survey(self->world, &self->here);
    if (mpi_version()[0])
        record_version(self->results, "mpi", mpi_version());

    for (probe_id id = 0; id < PROBE_COUNT; id++) {
        if (options->names_probes && !options->is_named[id])
            continue;
        watchdog_stage(STAGE_SETTING_UP, "preparing the %s probe", probe_words[id]);
        model_error *why_not = &reasons[id];
        readiness state = agree(self, is_found[id] ? PROBE_READY : PROBE_UNABLE, why_not);
        if (state == PROBE_READY)
            state = agree(self, probe_at(id)->prepare(self, why_not), why_not);
        if (state == PROBE_BLOCKED || (state == PROBE_UNABLE && options->is_named[id]))
            return error_set(error, "the %s probe cannot run: %s", probe_words[id],
                             why_not->message);
        self->runs[id] = state == PROBE_READY;
        if (!self->runs[id])
            record_skipped(self->results, probe_words[id], why_not->message);
    }
    return true;
}
