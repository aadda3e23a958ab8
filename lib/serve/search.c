#include "search.h"

#include "error.h"
#include "evaluate.h"
#include "layouts.h"
#include "models/arithmetic.h"

#include <math.h>
#include <string.h>

enum {
    WIDTH_CLASSES = 25 /* powers of two, up to MODEL_MAX_RANKS */
};

/* A pool that is only just fed keeps its prompts queueing. */
static const double PREFILL_HEADROOM = 1.05;

/* A layout for the prefill pool, judged by itself. */
typedef struct prefill_choice {
    pool_layout layout; /* tp is 0 if there is none */
    double excess_bytes;
    double lateness_s;   /* by how much one prompt alone takes more than its part of the target */
    double prompt_gpu_s; /* accelerator time for each prompt, in full steps */
} prefill_choice;

typedef struct search {
    model_serving_plan *plan;
    const service *job;
    const open_deployment *given;
    prefill_choice prefills[WIDTH_CLASSES]; /* the best of up to 2^i accelerators a replica */
    model_status status;                    /* of the last deployment that the system refused */
    model_error *error;
} search;

static bool serves_better(const model_serving *one, const model_serving *other)
{
    if (one->excess_bytes != other->excess_bytes)
        return one->excess_bytes < other->excess_bytes;
    if (one->target_miss != other->target_miss)
        return one->target_miss < other->target_miss;
    return one->tokens_per_s > other->tokens_per_s;
}

static void rank(model_serving_plan *plan, const ranked_deployment *entry)
{
    size_t place = plan->count;
    while (place > 0 && serves_better(&entry->serving, &plan->ranked[place - 1].serving))
        place--;
    if (place == MODEL_MAX_LAYOUTS)
        return;
    plan->count += plan->count < MODEL_MAX_LAYOUTS;
    memmove(&plan->ranked[place + 1], &plan->ranked[place],
            (plan->count - 1 - place) * sizeof *entry);
    plan->ranked[place] = *entry;
}

/* Gives the decode pool the accelerators that are left. Returns false if that cannot run. */
static bool try_deployment(search *self, pool_layout decode, pool_layout prefill,
                           ranked_deployment *entry)
{
    int left = self->job->settings.gpus - replica_gpus(prefill) * prefill.replicas;
    if (!decode.replicas)
        decode.replicas = replicas_that_fit(self->job, decode, left);
    if (!decode.replicas || replica_gpus(decode) * decode.replicas > left)
        return false;
    deployment built;
    deployment_build(self->job, decode, prefill, &built);
    *entry = (ranked_deployment){decode, prefill, {0}};
    self->plan->searched++;
    model_status status = deployment_evaluate(&built, &entry->serving, self->error);
    self->status = status == MODEL_OK ? self->status : status;
    return status == MODEL_OK;
}

static void try_shared(pool_layout layout, void *context)
{
    search *self = context;
    ranked_deployment entry;
    if (try_deployment(self, layout, (pool_layout){0}, &entry))
        rank(self->plan, &entry);
}

static bool prefills_better(const prefill_choice *one, const prefill_choice *other)
{
    if (one->excess_bytes != other->excess_bytes)
        return one->excess_bytes < other->excess_bytes;
    if (one->lateness_s != other->lateness_s)
        return one->lateness_s < other->lateness_s;
    return one->prompt_gpu_s < other->prompt_gpu_s;
}

/* Half of the target for TTFT is kept for the queue and the transfer. */
static void judge_prefill(pool_layout layout, void *context)
{
    search *self = context;
    const model_service *settings = &self->job->settings;
    serving_pool built;
    pool_build(self->job, (pool_layout){layout.tp, layout.pp, layout.ep, layout.attention_dp, 1},
               &built);
    step_cost step;
    double alone_s = prefill_alone_s(&built, built.dp, &step);
    prefill_choice choice = {
        layout,
        pool_excess_bytes(&built, settings->input_tokens),
        settings->max_ttft_s > 0 ? max(alone_s - settings->max_ttft_s / 2, 0) : 0,
        prompt_interval_s(&built) * replica_gpus(layout),
    };
    for (int i = log2_up(replica_gpus(layout)); i < WIDTH_CLASSES; i++)
        if (!self->prefills[i].layout.tp || prefills_better(&choice, &self->prefills[i]))
            self->prefills[i] = choice;
}

/* Starts from an even split, and moves towards the ratio that balances the pools at the load
 * that it found. `best` has 0 replicas until there is one. */
static void try_splits(search *self, pool_layout decode, pool_layout prefill,
                       ranked_deployment *best)
{
    int gpus = self->job->settings.gpus;
    int most = (gpus - replica_gpus(decode) * max_int(decode.replicas, 1)) / replica_gpus(prefill);
    bool is_fixed = prefill.replicas || decode.replicas;
    int next = prefill.replicas ? prefill.replicas : is_fixed ? most : divide_up(most, 2);
    int too_few = 0;
    int too_many = most + 1;
    for (int round = 0; round < 5 && next > too_few && next < too_many; round++) {
        prefill.replicas = next;
        ranked_deployment entry;
        if (!try_deployment(self, decode, prefill, &entry))
            return;
        /* Accelerators that make no whole decode replica can still prefill. */
        if (!is_fixed && entry.serving.idle_gpus >= replica_gpus(prefill)) {
            prefill.replicas += entry.serving.idle_gpus / replica_gpus(prefill);
            if (!try_deployment(self, decode, prefill, &entry))
                return;
        }
        if (!best->decode.replicas || serves_better(&entry.serving, &best->serving))
            *best = entry;
        if (is_fixed || !entry.serving.fits)
            return;
        double ratio = entry.serving.balanced_ratio * PREFILL_HEADROOM;
        double wanted = gpus * ratio / (1 + ratio) / replica_gpus(prefill);
        if (wanted > prefill.replicas)
            too_few = prefill.replicas;
        else
            too_many = next;
        next = (int)max(min(rint(wanted), too_many - 1), too_few + 1);
    }
}

/* Pairs a decode layout with the best prefill layout of each width that is an improvement. */
static void try_separate(pool_layout decode, void *context)
{
    search *self = context;
    ranked_deployment best = {.decode.replicas = 0};
    for (int i = 0; i < WIDTH_CLASSES; i++) {
        const prefill_choice *choice = &self->prefills[i];
        bool is_new = choice->layout.tp && log2_up(replica_gpus(choice->layout)) == i;
        bool could_fit = choice->excess_bytes == self->prefills[WIDTH_CLASSES - 1].excess_bytes;
        if (is_new && (could_fit || !self->plan->count || !self->plan->ranked->serving.fits))
            try_splits(self, decode, choice->layout, &best);
    }
    if (best.decode.replicas)
        rank(self->plan, &best);
}

/* The errors of two layouts of one model mostly cancel, so a tie is well inside TPOT's interval. */
static void finish(model_serving_plan *plan)
{
    const model_serving *best = &plan->ranked[0].serving;
    while (best->fits && !plan->ranked[plan->count - 1].serving.fits)
        plan->count--;
    double margin = cbrt(best->high_tpot_s / best->tpot_s);
    for (size_t i = 0; i < plan->count; i++) {
        model_serving *serving = &plan->ranked[i].serving;
        serving->tied = serving->fits && serving->target_miss == 0 &&
                        serving->tokens_per_s * margin >= best->tokens_per_s;
    }
}

model_status search_deployments(model_serving_plan *plan, const open_deployment *given,
                                model_error *error)
{
    model_error refusal = {"no layout has that tp, pp, ep and replicas on so few accelerators"};
    search self = {plan, &plan->job, given, .status = MODEL_ERROR_LAYOUT, .error = &refusal};
    if (given->pools != MODEL_POOLS_SEPARATE)
        visit_layouts(self.job, given->decode, try_shared, &self);
    if (given->pools != MODEL_POOLS_SHARED) {
        visit_layouts(self.job, given->prefill, judge_prefill, &self);
        visit_layouts(self.job, given->decode, try_separate, &self);
    }
    if (!plan->count)
        return FAIL(error, self.status, "%s", refusal.message);
    finish(plan);
    return MODEL_OK;
}
