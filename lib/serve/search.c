/* The search over serving layouts. It visits every one, since each is quick to predict. */
#include "serve.h"

#include "error.h"

enum {
    MAX_SEARCHED_TP = 1024,
    MAX_SEARCHED_PP = 16,
    WIDTH_CLASSES = 25 /* powers of two, up to MODEL_MAX_RANKS */
};

/* A pool that is only just fed keeps its prompts queueing. */
static const double PREFILL_HEADROOM = 1.05;

typedef struct search {
    const service *job;
    ranking *found;
    deployment tried; /* the last */
    /* The best prefill pool of up to 2^i accelerators a replica, judged alone. tp is 0 if none. */
    ranked_layout prefills[WIDTH_CLASSES];
    model_status status; /* of the last deployment that the system refused */
    model_error refusal;
} search;

typedef void layout_visitor(search *self, pool_layout layout);

/* A degree is tried if it is the one given or, with none given, a divisor or a power of two. */
static bool is_tried(int degree, int given, int total)
{
    return given ? degree == given : total % degree == 0 || (degree & (degree - 1)) == 0;
}

/* Visits each ep and attention_dp that is open, with a layout's tp and pp. Returns how many. */
static int visit_stage(search *self, pool_layout given, layout_visitor *visit, bool keeps_rules)
{
    int experts = self->job->model->experts;
    model_toggle last = given.tp > 1 && experts ? MODEL_TOGGLE_ON : MODEL_TOGGLE_OFF;
    unsigned toggles =
        given.attention_dp ? 1U << given.attention_dp : 1U << MODEL_TOGGLE_OFF | 1U << last;
    int most = min_int(given.ep ? given.ep : max_int(experts, 1), given.tp);
    int visited = 0;
    pool_layout layout = given;
    for (layout.ep = max_int(given.ep, 1); layout.ep <= most; layout.ep++) {
        FOR_EACH_IN (layout.attention_dp, given.ep || layout.tp % layout.ep == 0 ? toggles : 0) {
            if (keeps_rules && engine_broken_rule(self->job, layout))
                continue;
            visit(self, layout);
            visited++;
        }
    }
    return visited;
}

/* Visits each layout that agrees with `given` and that the engine runs or, if there is none, each
 * that agrees. Its `replicas` are those of `given`. */
static void visit_layouts(search *self, pool_layout given, layout_visitor *visit)
{
    int gpus = self->job->settings.gpus / max_int(given.replicas, 1);
    int most_tp = min_int(given.tp ? given.tp : max_int(MAX_SEARCHED_TP, given.ep), gpus);
    int most_pp = given.pp ? given.pp : min_int(MAX_SEARCHED_PP, self->job->model->layers);
    pool_layout layout = given;
    for (int round = 0, visited = 0; round < 2 && !visited; round++) {
        for (layout.tp = max_int(given.tp, 1); layout.tp <= most_tp; layout.tp++) {
            if (!is_tried(layout.tp, given.tp, gpus) && layout.tp != given.ep)
                continue;
            for (layout.pp = 1; layout.pp <= min_int(most_pp, gpus / layout.tp); layout.pp++)
                if (is_tried(layout.pp, given.pp, gpus / layout.tp))
                    visited += visit_stage(self, layout, visit, round == 0);
        }
    }
}

/* Gives the decode pool the accelerators that are left. Returns false if that cannot run. */
static bool try_deployment(search *self, pool_layout decode, pool_layout prefill,
                           ranked_layout *entry)
{
    int left = self->job->settings.gpus - replica_gpus(prefill) * prefill.replicas;
    if (!decode.replicas)
        decode.replicas = replicas_that_fit(self->job, decode, left);
    if (!decode.replicas || replica_gpus(decode) * decode.replicas > left)
        return false;
    model_pools pools = prefill.replicas ? MODEL_POOLS_SEPARATE : MODEL_POOLS_SHARED;
    entry->deployment =
        (deployment_layout){decode, prefill, pools, self->job->settings.concurrency};
    const model_query *refused = deployment_evaluate(self->job, &entry->deployment, &self->tried);
    const model_serving *result = &self->tried.result;
    entry->deployment.concurrency = result->concurrency;
    entry->score = (score){result->excess_bytes, result->target_miss, -result->tokens_per_s};
    self->found->searched++;
    if (refused)
        self->status = model_query_check(self->job->system, refused, &self->refusal);
    return !refused;
}

static void try_shared(search *self, pool_layout layout)
{
    ranked_layout entry;
    if (try_deployment(self, layout, (pool_layout){0}, &entry))
        ranking_add(self->found, &entry);
}

/* One prompt alone may take half of the target for TTFT. The rest is kept for the queue and the
 * transfer. The cost is the accelerators' time for each prompt, in full steps. */
static void judge_prefill(search *self, pool_layout layout)
{
    const model_service *settings = &self->job->settings;
    serving_pool built;
    pool_build(self->job, (pool_layout){layout.tp, layout.pp, layout.ep, layout.attention_dp, 1},
               &built);
    step_cost step;
    double alone_s = prefill_alone_s(&built, built.dp, &step);
    score found = {pool_excess_bytes(&built, settings->input_tokens),
                   settings->max_ttft_s > 0 ? max(alone_s - settings->max_ttft_s / 2, 0) : 0,
                   built.prompt_interval_s * replica_gpus(layout)};
    for (int i = log2_up(replica_gpus(layout)); i < WIDTH_CLASSES; i++)
        if (!self->prefills[i].deployment.prefill.tp || is_better(found, self->prefills[i].score))
            self->prefills[i] = (ranked_layout){found, .deployment.prefill = layout};
}

/* Starts from an even split, and moves towards the ratio that balances the pools at the load
 * that it found. */
static void try_splits(search *self, pool_layout decode, pool_layout prefill, ranked_layout *best)
{
    const model_serving *result = &self->tried.result;
    int gpus = self->job->settings.gpus;
    int most = (gpus - replica_gpus(decode) * max_int(decode.replicas, 1)) / replica_gpus(prefill);
    bool is_fixed = prefill.replicas || decode.replicas;
    int start = decode.replicas ? most : divide_up(most, 2);
    int next = prefill.replicas ? prefill.replicas : start;
    int too_few = 0;
    int too_many = most + 1;
    for (int round = 0; round < 5 && next > too_few && next < too_many; round++) {
        prefill.replicas = next;
        ranked_layout entry;
        if (!try_deployment(self, decode, prefill, &entry))
            return;
        /* Accelerators that make no whole decode replica can still prefill. */
        if (!is_fixed && result->idle_gpus >= replica_gpus(prefill)) {
            prefill.replicas += result->idle_gpus / replica_gpus(prefill);
            if (!try_deployment(self, decode, prefill, &entry))
                return;
        }
        if (is_better(entry.score, best->score))
            *best = entry;
        if (is_fixed || !result->fits)
            return;
        double ratio = result->balanced_ratio * PREFILL_HEADROOM;
        double wanted = gpus * ratio / (1 + ratio) / replica_gpus(prefill);
        if (wanted > prefill.replicas)
            too_few = prefill.replicas;
        else
            too_many = next;
        next = (int)max(min(rint(wanted), too_many - 1), too_few + 1);
    }
}

/* Pairs a decode layout with the best prefill layout of each width that is an improvement. */
static void try_separate(search *self, pool_layout decode)
{
    ranked_layout best = {.score.excess_bytes = INFINITY};
    double least_excess_bytes = self->prefills[WIDTH_CLASSES - 1].score.excess_bytes;
    for (int i = 0; i < WIDTH_CLASSES; i++) {
        pool_layout prefill = self->prefills[i].deployment.prefill;
        bool is_new = prefill.tp && log2_up(replica_gpus(prefill)) == i;
        bool could_fit = self->prefills[i].score.excess_bytes == least_excess_bytes;
        if (is_new && (could_fit || !any_fits(self->found)))
            try_splits(self, decode, prefill, &best);
    }
    if (best.deployment.decode.replicas)
        ranking_add(self->found, &best);
}

model_status search_deployments(const service *job, const deployment_layout *given, ranking *found,
                                model_error *error)
{
    search self = {
        job, found, .status = MODEL_ERROR_LAYOUT,
        .refusal = {"no layout has that tp, pp, ep and replicas on so few accelerators"}};
    found->capacity = MODEL_MAX_LAYOUTS;
    if (given->pools != MODEL_POOLS_SEPARATE)
        visit_layouts(&self, given->decode, try_shared);
    if (given->pools != MODEL_POOLS_SHARED) {
        visit_layouts(&self, given->prefill, judge_prefill);
        visit_layouts(&self, given->decode, try_separate);
    }
    return found->count ? MODEL_OK : FAIL(error, self.status, "%s", self.refusal.message);
}
