/* A program written against the header of release 0.1. It passes every public struct with garbage
 * in its padding and after its end, prints the answers, and fails if anything is written past a
 * struct. Its one argument is a system that takes nothing from the stock database. */
#include <flitwise/model.h>
#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    GARBAGE = 0xa5,
    SLOT_BYTES = 2048,
    MAX_SLOTS = 64
};

/* Each struct starts a slot of its own, and garbage fills the rest. */
static alignas(max_align_t) unsigned char slots[MAX_SLOTS][SLOT_BYTES];
static size_t struct_bytes[MAX_SLOTS];
static int slot_count;
static model_error *error;

static void require(bool holds, const char *what)
{
    if (holds)
        return;
    fprintf(stderr, "failed: %s (last error: %.200s)\n", what, error->message);
    exit(1);
}
#define CALL(call) require((call) == MODEL_OK, #call)

/* Only `size` is set. Inputs are then filled field by field, which leaves their padding dirty. */
static void *dirty_struct(size_t bytes)
{
    require(slot_count < MAX_SLOTS, "a free slot");
    struct_bytes[slot_count] = bytes;
    memset(slots[slot_count], GARBAGE, SLOT_BYTES);
    return memcpy(slots[slot_count++], &bytes, sizeof bytes);
}
#define DIRTY(type) ((type *)dirty_struct(sizeof(type)))

static void require_nothing_written_past_structs(void)
{
    for (int slot = 0; slot < slot_count; slot++)
        for (size_t i = struct_bytes[slot]; i < SLOT_BYTES; i++)
            require(slots[slot][i] == GARBAGE, "nothing is written past a struct");
}

#define SHOW(value)      printf("%s = %.6g\n", #value, (double)(value))
#define SHOW_TEXT(value) printf("%s = %s\n", #value, value)

static model_query *dirty_query(model_op op, int ranks, int64_t bytes)
{
    model_query *query = DIRTY(model_query);
    query->op = op;
    query->ranks = ranks;
    query->bytes = bytes;
    query->nodes = query->ranks_per_domain = query->stride = query->siblings = 0;
    query->source = query->destination = query->max_channels = 0;
    query->slice[0] = query->slice[1] = query->slice[2] = 0;
    query->axes = 0;
    query->twisted = false;
    query->algorithm = MODEL_ALGORITHM_AUTO;
    query->protocol = MODEL_PROTOCOL_AUTO;
    query->datatype = MODEL_DATATYPE_BF16;
    query->launch = MODEL_LAUNCH_EAGER;
    query->skew = 0;
    query->copies_per_token = query->domains_per_token = 0;
    return query;
}

static void show_prediction(const char *title, const model_system *system, const model_query *query)
{
    model_prediction *prediction = DIRTY(model_prediction);
    CALL(model_query_check(system, query, error));
    CALL(model_predict(system, query, prediction));
    printf("%s: %.6g s, from %.6g to %.6g, by %s with %s, %s, tiers busy for %.6g and %.6g s\n",
           title, prediction->time_s, prediction->low_s, prediction->high_s,
           model_word(MODEL_WORDS_ALGORITHM, (int)prediction->algorithm),
           model_word(MODEL_WORDS_PROTOCOL, (int)prediction->protocol),
           model_word(MODEL_WORDS_EVIDENCE, (int)prediction->evidence), prediction->tier_busy_s[0],
           prediction->tier_busy_s[1]);
}

static void predict_collectives(const model_system *system)
{
    for (int op = MODEL_ALL_REDUCE; op <= MODEL_P2P; op++)
        show_prediction(model_word(MODEL_WORDS_OP, op), system,
                        dirty_query((model_op)op, 16, 1 << 26));
    show_prediction("12 ranks", system, dirty_query(MODEL_ALL_REDUCE, 12, 1000));

    model_query *query = dirty_query(MODEL_ALL_GATHER, 0, 1 << 20);
    CALL(model_query_span_mesh(query, (const int[]){8, 4}, 2, 1, error));
    query->launch = MODEL_LAUNCH_GRAPH;
    query->protocol = MODEL_PROTOCOL_SIMPLE;
    query->max_channels = 2;
    show_prediction("along a mesh", system, query);

    query = dirty_query(MODEL_ALLTOALL, 32, 1 << 26);
    query->algorithm = MODEL_ALGORITHM_FAN_OUT;
    query->skew = 1.5;
    query->copies_per_token = 8;
    query->domains_per_token = 4;
    show_prediction("fan-out", system, query);

    model_system *derived = NULL;
    const model_override changes[] = {{"network.nics", NULL, 4}, {"library.launch", "9 us", 0}};
    CALL(model_system_derive(system, changes, 2, &derived, error));
    show_prediction("derived", derived, dirty_query(MODEL_ALL_REDUCE, 16, 1 << 26));
    model_system_close(derived);
}

static void prepare_a_group(const model_system *system)
{
    model_members *members = DIRTY(model_members);
    members->accelerators = (const int[]){0, 1, 6};
    members->traffic = (const double[]){0, 1, 2, 3, 0, 4, 5, 6, 0};
    model_group *group = NULL;
    CALL(model_group_prepare(system, dirty_query(MODEL_ALLTOALL, 3, 0), members, &group, error));
    model_prediction *prediction = DIRTY(model_prediction);
    CALL(model_group_predict(group, 1 << 26, prediction));
    SHOW(prediction->time_s);
    SHOW(model_group_time_s(group, 1 << 20));

    model_placement *placement = DIRTY(model_placement);
    CALL(model_group_placement(group, placement));
    SHOW(placement->nodes);
    SHOW(placement->wrapped_axes);

    model_candidate *candidate = DIRTY(model_candidate);
    for (size_t i = 0; i < model_group_candidate_count(group); i++) {
        CALL(model_group_candidate(group, i, 1 << 26, candidate));
        if (candidate->chosen) {
            SHOW(candidate->wire_s);
            SHOW(candidate->correction_s);
        }
    }
    model_group_close(group);
}

static void inspect(const model_system *system)
{
    model_tier *tier = DIRTY(model_tier);
    model_link *link = DIRTY(model_link);
    CALL(model_system_tier(system, 1, tier, link));
    SHOW_TEXT(tier->topology);
    SHOW(tier->links_per_accelerator);
    SHOW(link->fixed_efficiency);
    SHOW(model_link_efficiency(link, 10000));

    model_parameter *parameter = DIRTY(model_parameter);
    CALL(model_system_find_parameter(system, "network.link.mtu", parameter, error));
    SHOW_TEXT(parameter->name);
    SHOW(parameter->value);
    SHOW_TEXT(parameter->prior_origin);
}

static model_job *dirty_job(void)
{
    model_job *job = DIRTY(model_job);
    job->workload = MODEL_WORKLOAD_TRAINING;
    job->gpus = 32;
    job->global_batch = 64;
    job->seq = 4096;
    job->precision = MODEL_PRECISION_BF16;
    job->attention = MODEL_ATTENTION_FLASH;
    job->overlap = job->fp8_dispatch = MODEL_TOGGLE_AUTO;
    job->order = NULL;
    job->imbalance = job->memory_limit_bytes = 0;
    return job;
}

static model_layout *dirty_layout(void)
{
    model_layout *layout = DIRTY(model_layout);
    layout->tp = layout->dp = 4;
    layout->pp = layout->vp = 2;
    layout->cp = layout->ep = layout->micro_batch = 1;
    layout->zero = MODEL_ZERO_OPTIMIZER;
    layout->recompute = MODEL_RECOMPUTE_NONE;
    layout->sequence_parallel = MODEL_TOGGLE_AUTO;
    layout->cp_exchange = MODEL_CP_EXCHANGE_AUTO;
    layout->dispatch = MODEL_DISPATCH_AUTO;
    layout->schedule = MODEL_SCHEDULE_1F1B;
    return layout;
}

static void search(const model_system *system, const model_transformer *transformer)
{
    model_plan *plan = NULL;
    CALL(model_plan_search(system, transformer, dirty_job(), dirty_layout(), &plan, error));
    model_job *job = DIRTY(model_job);
    CALL(model_plan_job(plan, job));
    SHOW(job->memory_limit_bytes);

    model_layout *layout = DIRTY(model_layout);
    model_step *step = DIRTY(model_step);
    CALL(model_plan_layout(plan, 0, layout, step));
    SHOW(layout->sequence_parallel);
    SHOW(layout->schedule);
    SHOW(step->step_s);
    SHOW(step->tied);

    model_collective *call = DIRTY(model_collective);
    CALL(model_plan_collective(plan, 0, 0, call));
    SHOW(call->bytes);
    SHOW(call->exposed_s);

    model_upgrade *upgrade = DIRTY(model_upgrade);
    CALL(model_plan_upgrade(plan, 0, upgrade, error));
    SHOW_TEXT(upgrade->name);
    SHOW(upgrade->saving);
    model_plan_close(plan);
}

static void plan_training(const model_system *system)
{
    static const char config[] =
        "{\"model_type\": \"llama\", \"hidden_size\": 4096, \"intermediate_size\": 11008, "
        "\"num_hidden_layers\": 32, \"num_attention_heads\": 32, \"vocab_size\": 32000}";
    model_transformer *transformer = NULL;
    CALL(model_transformer_open_text(config, strlen(config), &transformer, error));
    model_shape *shape = DIRTY(model_shape);
    CALL(model_transformer_shape(transformer, shape));
    SHOW(shape->parameters);
    SHOW(shape->tied_embeddings);

    model_step *step = DIRTY(model_step);
    CALL(model_step_predict(system, transformer, dirty_job(), dirty_layout(), step, error));
    SHOW(step->step_s);
    SHOW(step->micro_batches);
    SHOW(step->memory_bytes);
    SHOW(step->fits);
    search(system, transformer);
    model_transformer_close(transformer);
}

int main(int argc, char **argv)
{
    error = DIRTY(model_error);
    error->message[0] = '\0';
    require(argc == 2, "one argument");
    model_system *system = NULL;
    CALL(model_system_open(argv[1], &system, error));
    predict_collectives(system);
    prepare_a_group(system);
    inspect(system);
    plan_training(system);
    SHOW(model_query_check(system, dirty_query(MODEL_ALL_REDUCE, 0, 1), error));
    model_system_close(system);
    require_nothing_written_past_structs();
    return 0;
}
