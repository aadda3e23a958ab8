#include "layouts.h"

#include "models/arithmetic.h"

enum {
    MAX_SEARCHED_TP = 1024,
    MAX_SEARCHED_PP = 16
};

static const char *broken_expert_rule(const service *job, pool_layout layout)
{
    const architecture *model = job->model;
    const engine_description *engine = job->engine;
    if (!model->experts)
        return layout.ep > 1 || layout.attention_dp
                   ? "ep and attention_dp need a model with experts"
                   : NULL;
    if (layout.tp % layout.ep)
        return "ep must divide tp";
    if (layout.ep > 1 && layout.ep < layout.tp && !engine->splits_experts)
        return "ep must be 1 or tp";
    if (layout.ep > model->experts)
        return "ep must not exceed the experts";
    if (model->experts % layout.ep && !engine->uneven_experts)
        return "ep must divide the experts";
    int parts = layout.tp / layout.ep;
    if (model->expert_width % parts)
        return "tp / ep must divide an expert's width";
    if (job->settings.weights == MODEL_WEIGHTS_FP8 && parts > 1 &&
        model->expert_width / parts % engine->fp8_block)
        return "with FP8 block scales, an expert's width on a rank must be whole blocks";
    return NULL;
}

const char *engine_broken_rule(const service *job, pool_layout layout)
{
    const architecture *model = job->model;
    int tp = layout.attention_dp ? 1 : layout.tp;
    if (model->heads % tp || model->linear.key_heads % tp)
        return "tp must divide the attention heads";
    if (!model->kv_rank && !one_divides_other(model->kv_heads, tp))
        return "tp must divide the KV heads, or be a multiple of them";
    if (replica_gpus(layout) % divide_up(replica_gpus(layout), job->per_node))
        return "tp x pp must spread evenly over its nodes";
    return broken_expert_rule(job, layout);
}

int replicas_that_fit(const service *job, pool_layout layout, int gpus)
{
    int domain = job->per_domain;
    int tp = layout.tp;
    int stages = tp <= domain ? gpus / domain * (domain / tp) + gpus % domain / tp
                              : gpus / (divide_up(tp, domain) * domain);
    return max_int(stages / layout.pp, gpus >= replica_gpus(layout));
}

/* A degree is tried if it is the one given or, with none given, a divisor or a power of two. */
static bool is_tried(int degree, int given, int total)
{
    return given ? degree == given : total % degree == 0 || (degree & (degree - 1)) == 0;
}

typedef struct layout_walk {
    const service *job;
    open_layout given;
    layout_visitor *visit;
    void *context;
    bool keeps_rules;
    int visited;
} layout_walk;

static void offer(layout_walk *walk, pool_layout layout)
{
    const open_layout *given = &walk->given;
    if (given->attention_dp ? layout.attention_dp != (given->attention_dp == MODEL_TOGGLE_ON)
                            : layout.attention_dp && (layout.tp == 1 || !walk->job->model->experts))
        return;
    if (walk->keeps_rules && engine_broken_rule(walk->job, layout))
        return;
    walk->visit(layout, walk->context);
    walk->visited++;
}

static void walk_stage(layout_walk *walk, int tp, int pp)
{
    int given_ep = walk->given.ep;
    int most = given_ep ? given_ep : max_int(walk->job->model->experts, 1);
    for (int ep = max_int(given_ep, 1); ep <= min_int(most, tp); ep++)
        for (int on = 0; on < 2 && (given_ep || tp % ep == 0); on++)
            offer(walk, (pool_layout){tp, pp, ep, on, walk->given.replicas});
}

static void walk_layouts(layout_walk *walk)
{
    const open_layout *given = &walk->given;
    int gpus = walk->job->settings.gpus / max_int(given->replicas, 1);
    int most_tp = given->tp ? given->tp : max_int(MAX_SEARCHED_TP, given->ep);
    int most_pp = given->pp ? given->pp : min_int(MAX_SEARCHED_PP, walk->job->model->layers);
    for (int tp = max_int(given->tp, 1); tp <= min_int(most_tp, gpus); tp++) {
        if (!is_tried(tp, given->tp, gpus) && tp != given->ep)
            continue;
        for (int pp = 1; pp <= min_int(most_pp, gpus / tp); pp++)
            if (is_tried(pp, given->pp, gpus / tp))
                walk_stage(walk, tp, pp);
    }
}

void visit_layouts(const service *job, open_layout given, layout_visitor *visit, void *context)
{
    layout_walk walk = {job, given, visit, context, .keeps_rules = true};
    walk_layouts(&walk);
    walk.keeps_rules = false;
    if (!walk.visited)
        walk_layouts(&walk);
}
