#include "framework_rules.h"

#include "models/training/schedules.h"

/* ROW(who, word, note, condition). A condition reads `job`, `model` and `layout`, in which an open
 * field is 0, and the shorthands of framework_refusals(). */
/* clang-format off */
#define LISTED_RULES(ROW, who) \
    ROW(who, interleaving, "has no virtual stages", layout->vp > 1) \
    ROW(who, uneven_stages, "needs the layers to be divisible by pp x vp", \
        layout->pp > 1 && model->layers % (layout->pp * max_int(layout->vp, 1))) \
    ROW(who, blocking_interleaving, "cannot interleave pp 2 without overlapping its sends", \
        layout->pp == 2 && layout->vp > 1 && !job->overlaps) \
    ROW(who, sharded_pipeline, "does not combine a pipeline with zero 2 or 3", layout->pp > 1 && is_fsdp(layout->zero)) \
    ROW(who, tied_pipeline, "does not combine a pipeline with tied embeddings", layout->pp > 1 && model->tied) \
    ROW(who, mtp_pipeline, "does not combine a pipeline with multi-token prediction", layout->pp > 1 && job->settings.mtp) \
    ROW(who, partial_recompute, "recomputes all layers or none", layout->recompute_layers > 0) \
    ROW(who, recompute_with_partial_graphs, "does not combine full recomputation with partial graphs", \
        layout->recompute == MODEL_RECOMPUTE_FULL && job->settings.graphs == MODEL_GRAPHS_PARTIAL) \
    ROW(who, copied_kv_heads, "needs the key-value heads to be divisible by tp", layout->tp > model->kv_heads) \
    ROW(who, plain_attention_cp, "needs flash attention for cp", \
        layout->cp > 1 && job->settings.attention == MODEL_ATTENTION_PLAIN) \
    ROW(who, alltoall_kv_heads, "needs the key-value heads to be divisible by tp x cp for an all-to-all exchange", \
        exchange == MODEL_CP_EXCHANGE_ALLTOALL && model->kv_heads % (tp * layout->cp)) \
    ROW(who, ring_with_window, "has no ring exchange for a sliding window", \
        exchange == MODEL_CP_EXCHANGE_RING && model->window && !model->chunked && \
        model->layers_of[LAYER_LOCAL] + model->layers_of[LAYER_LOCAL | LAYER_ROUTED] > 0) \
    ROW(who, sinks_without_alltoall, "needs an all-to-all exchange for cp with attention sinks", \
        exchange && exchange != MODEL_CP_EXCHANGE_ALLTOALL && model->sinks) \
    ROW(who, ragged_fp8, "needs each FP8 or FP4 GEMM's rows to be a multiple of 8, and its widths of 16", \
        job->is_fp8 && has_ragged_gemm(job, layout, tp)) \
    ROW(who, experts_without_sequence_parallel, "needs sequence parallelism to combine tp with experts", \
        model->experts && tp > 1 && layout->sequence_parallel == MODEL_TOGGLE_OFF) \
    ROW(who, experts_around_pipeline, "needs ep x etp to equal tp x cp, with pp inside dp", \
        model->experts && layout->pp > 1 && layout->dp && layout->ep && layout->etp && \
        job->order[DIMENSIONS - 1] == MODEL_DIMENSION_DP && layout->ep * layout->etp != tp * layout->cp) \
    ROW(who, ep_below_tp, "needs ep to be at least tp", model->experts && layout->ep && layout->ep < tp) \
    ROW(who, ep_beyond_dp, "needs dp to be divisible by ep x replicas", \
        layout->ep && layout->dp % ((int64_t)layout->ep * max_int(layout->replicas, 1))) \
    ROW(who, etp, "does not split experts by tensor", layout->etp > 1) \
    ROW(who, etp_with_biases, "needs etp 1 for experts with biases", layout->etp > 1 && model->biases) \
    ROW(who, etp_apart_from_tp, "splits experts as it does other layers, so etp is tp", \
        model->experts && layout->etp && layout->tp && layout->etp != tp) \
    ROW(who, ep_overlap, "does not hide expert traffic behind another micro-batch", pairs) \
    ROW(who, ep_overlap_with_recompute, "does not combine ep_overlap with full recomputation or more than one MTP layer", \
        pairs && (layout->recompute == MODEL_RECOMPUTE_FULL || job->settings.mtp > 1))

/* These hold in every framework, by the other keys of its entry or by how the techniques work. */
#define COMMON_RULES(ROW, who) \
    ROW(who, schedule, "does not have this schedule", \
        has_schedule && layout->pp > 1 && !has_bit(framework->schedules, layout->schedule)) \
    ROW(who, zero, "does not have this ZeRO stage", layout->zero && !has_bit(framework->zero_stages, layout->zero)) \
    ROW(who, recompute, "does not have this recomputation", \
        layout->recompute && !has_bit(framework->recomputations, layout->recompute)) \
    ROW(who, cp_exchange, "does not have this exchange for cp", exchange && !has_bit(framework->cp_exchanges, exchange)) \
    ROW(who, dispatch, "does not have this dispatch", \
        layout->ep > 1 && layout->dispatch && !has_bit(framework->dispatches, layout->dispatch)) \
    ROW(who, replicas, "needs the experts' data parallel ranks to be divisible by the replicas", \
        layout->replicas > 1 && layout->pp && layout->ep && layout->etp && \
        job->settings.gpus / (layout->pp * layout->ep * layout->etp) % layout->replicas) \
    ROW(who, unpaired, "needs ep above 1 for ep_overlap, and in a pipeline interleaved 1f1b or DualPipe", \
        pairs && (layout->ep == 1 || (has_schedule && !pairs_passes(layout)))) \
    ROW(who, caveat, "", has_schedule && layout->pp && layout->dp && layout->micro_batch && layout->vp && \
        schedule_caveat(job, layout))

// NOLINTBEGIN(bugprone-macro-parentheses): these build declarations
#define ALL_RULES(ROW, who)                 LISTED_RULES(ROW, who) COMMON_RULES(ROW, who)
#define AS_WORD(who, word, note, condition) #word,
#define AS_BIT(who, word, note, condition)  RULE_##word,
#define AS_NOTE(who, word, note, condition) who " " note,
#define AS_TEST(who, word, note, condition) | (has_bit(held, RULE_##word) && (condition) ? 1U << RULE_##word : 0)
// NOLINTEND(bugprone-macro-parentheses)
/* clang-format on */

enum {
    ALL_RULES(AS_BIT, ) RULE_COUNT
};

_Static_assert(RULE_COUNT <= 32, "each rule has a bit in a rule_set");

const char *const refusal_words[] = {LISTED_RULES(AS_WORD, ) NULL};
const rule_set missing_schedule_rule = 1U << RULE_schedule;

/* An expert's rows are padded for its GEMMs, so only its width counts. */
static bool has_ragged_gemm(const training_job *job, const model_layout *layout, int tp)
{
    const architecture *model = job->model;
    int64_t rows = layout->cp ? (int64_t)layout->micro_batch * job->settings.seq / layout->cp : 0;
    int widths = model->hidden | model->mlp_width / tp | model->shared_width / tp |
                 model->heads / tp * model->value_width |
                 model->expert_width / max_int(layout->etp, 1);
    return rows % 8 || widths % 16;
}

/* Whether the schedule can run one micro-batch's forward pass beside another's backward pass. */
static bool pairs_passes(const model_layout *layout)
{
    if (layout->schedule == MODEL_SCHEDULE_1F1B)
        return layout->pp <= 1 || layout->vp != 1;
    return is_dualpipe(layout->schedule);
}

// NOLINTNEXTLINE(readability-function-cognitive-complexity): it tests a table's rows
rule_set framework_refusals(const training_job *job, const model_layout *layout)
{
    const architecture *model = job->model;
    const framework_description *framework = job->framework;
    rule_set held = framework->refuses | ~0U << RULE_schedule;
    int tp = max_int(layout->tp, 1);
    model_cp_exchange exchange = layout->cp > 1 ? layout->cp_exchange : MODEL_CP_EXCHANGE_AUTO;
    bool pairs = layout->ep_overlap == MODEL_TOGGLE_ON;
    bool has_schedule = !schedule_is_open(layout->schedule);
    return 0 ALL_RULES(AS_TEST, );
}

const char *refusal_note(const training_job *job, const model_layout *layout, size_t *which)
{
    static const char *const notes[][RULE_COUNT] = {
        [MODEL_FRAMEWORK_MEGATRON] = {ALL_RULES(AS_NOTE, "Megatron-LM")},
        [MODEL_FRAMEWORK_TORCHTITAN] = {ALL_RULES(AS_NOTE, "torchtitan")},
        [MODEL_FRAMEWORK_MAXTEXT] = {ALL_RULES(AS_NOTE, "MaxText")},
        [MODEL_FRAMEWORK_NANOTRON] = {ALL_RULES(AS_NOTE, "Nanotron")},
        [MODEL_FRAMEWORK_OTHER] = {ALL_RULES(AS_NOTE, "the framework")},
    };
    rule_set broken = framework_refusals(job, layout);
    for (int rule = 0; rule < RULE_COUNT; rule++)
        if (has_bit(broken, rule) && (*which)-- == 0)
            return rule == RULE_caveat ? schedule_caveat(job, layout)
                                       : notes[job->settings.framework][rule];
    return NULL;
}
