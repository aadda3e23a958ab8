#include "plan_result.h"

#include "common/messages.h"
#include "common/systems.h"
#include "measure/support/allocate.h"
#include "plan_cases.h"

#include <stdlib.h>
#include <string.h>

static void put_word(json_t *row, const char *key, model_vocabulary vocabulary, int value)
{
    json_put_text(row, key, model_word(vocabulary, value));
}

static json_t *model_json(const model_transformer *model)
{
    model_shape shape = MODEL_SHAPE_INIT;
    model_transformer_shape(model, &shape);
    json_t *notes = json_array();
    for (size_t i = 0; model_transformer_note(model, i); i++)
        json_array_append_new(notes, json_text(model_transformer_note(model, i)));
    return json_pack("{so sI sI si si si si si si si si so}", "model_type",
                     json_text(shape.model_type), "parameters", (json_int_t)shape.parameters,
                     "active_parameters", (json_int_t)shape.active_parameters, "layers",
                     shape.layers, "expert_layers", shape.expert_layers, "hidden_size",
                     shape.hidden_size, "heads", shape.heads, "kv_heads", shape.kv_heads,
                     "vocabulary", shape.vocabulary, "experts", shape.experts, "experts_per_token",
                     shape.experts_per_token, "notes", notes);
}

static void put_job_choices(json_t *row, const model_job *job)
{
    put_word(row, "precision", MODEL_WORDS_PRECISION, job->precision);
    put_word(row, "attention", MODEL_WORDS_ATTENTION, job->attention);
    put_word(row, "overlap", MODEL_WORDS_TOGGLE, job->overlap);
}

static json_t *job_json(const model_plan *plan)
{
    model_job job = MODEL_JOB_INIT;
    model_plan_job(plan, &job);
    json_t *row = json_pack("{si si si ss}", "gpus", job.gpus, "global_batch", job.global_batch,
                            "seq", job.seq, "order", job.order);
    put_job_choices(row, &job);
    put_word(row, "fp8_dispatch", MODEL_WORDS_TOGGLE, job.fp8_dispatch);
    json_object_set_new(row, "imbalance",
                        job.imbalance > 0 ? json_real(job.imbalance) : json_null());
    return row;
}

static void put_layout(json_t *row, const model_layout *layout)
{
    json_put_integer(row, "tp", layout->tp);
    json_put_integer(row, "pp", layout->pp);
    json_put_integer(row, "vp", layout->vp);
    json_put_integer(row, "cp", layout->cp);
    json_put_integer(row, "ep", layout->ep);
    json_put_integer(row, "dp", layout->dp);
    json_put_integer(row, "zero", strtol(model_word(MODEL_WORDS_ZERO, layout->zero), NULL, 10));
    json_put_integer(row, "micro_batch", layout->micro_batch);
    put_word(row, "recompute", MODEL_WORDS_RECOMPUTE, layout->recompute);
    put_word(row, "sequence_parallel", MODEL_WORDS_TOGGLE, layout->sequence_parallel);
    put_word(row, "cp_exchange", MODEL_WORDS_CP_EXCHANGE, layout->cp_exchange);
    put_word(row, "dispatch", MODEL_WORDS_DISPATCH, layout->dispatch);
}

static void put_by_dimension(json_t *row, const char *suffix, const double *values)
{
    for (int i = 0; model_word(MODEL_WORDS_DIMENSION, i); i++) {
        char key[32];
        snprintf(key, sizeof key, "%s_%s", model_word(MODEL_WORDS_DIMENSION, i), suffix);
        json_put_number(row, key, values[i]);
    }
}

static void put_bytes(json_t *row, const char *key, double bytes)
{
    if (bytes < 0x1p62)
        json_put_integer(row, key, (json_int_t)(bytes + 0.5));
    else
        json_put_number(row, key, bytes);
}

static void put_step(json_t *row, const model_step *step)
{
    json_put_number(row, "step_s", step->step_s);
    json_put_number(row, "tokens_per_s", step->tokens_per_s);
    json_put_number(row, "mfu", step->mfu);
    put_bytes(row, "memory_bytes", step->memory_bytes);
    json_object_set_new(row, "fits", json_boolean(step->fits));
    json_object_set_new(row, "tied", json_boolean(step->tied));
    json_put_number(row, "expected_error_fraction", step->expected_error);
    json_put_integer(row, "micro_batches", step->micro_batches);
    json_put_number(row, "compute_s", step->compute_s);
    json_put_number(row, "optimizer_s", step->optimizer_s);
    json_put_number(row, "host_s", step->host_s);
    json_put_number(row, "bubble_s", step->bubble_s);
    put_by_dimension(row, "exposed_s", step->exposed_s);
    put_by_dimension(row, "traffic_s", step->traffic_s);
    put_by_dimension(row, "sent_bytes", step->sent_bytes);
    put_bytes(row, "weights_bytes", step->weights_bytes);
    put_bytes(row, "gradients_bytes", step->gradients_bytes);
    put_bytes(row, "optimizer_bytes", step->optimizer_bytes);
    put_bytes(row, "activations_bytes", step->activations_bytes);
    put_bytes(row, "memory_limit_bytes", step->memory_limit_bytes);
    put_bytes(row, "excess_bytes", step->excess_bytes);
}

static void put_megatron_flags(json_t *row, const model_plan *plan, size_t index)
{
    size_t capacity_bytes = model_plan_megatron_flags(plan, index, NULL, 0) + 1;
    char *flags = allocate(capacity_bytes, 1);
    model_plan_megatron_flags(plan, index, flags, capacity_bytes);
    json_put_text(row, "megatron_flags", flags);
    free(flags);
    json_t *notes = json_array();
    for (size_t i = 0; model_plan_note(plan, index, i); i++)
        json_array_append_new(notes, json_text(model_plan_note(plan, index, i)));
    json_object_set_new(row, "notes", notes);
}

static json_t *collectives_json(const model_plan *plan, size_t index)
{
    json_t *rows = json_array();
    model_collective call = MODEL_COLLECTIVE_INIT;
    for (size_t i = 0; model_plan_collective(plan, index, i, &call) == MODEL_OK; i++) {
        json_t *row = json_add_row(rows);
        put_word(row, "dimension", MODEL_WORDS_DIMENSION, call.dimension);
        json_put_text(row, "purpose", call.purpose);
        put_word(row, "op", MODEL_WORDS_OP, call.op);
        put_word(row, "algorithm", MODEL_WORDS_ALGORITHM, call.algorithm);
        json_put_integer(row, "ranks", call.ranks);
        json_put_integer(row, "stride", call.stride);
        json_put_text(row, "tier", call.tier_name);
        json_put_integer(row, "bytes", call.bytes);
        json_put_integer(row, "count", call.count);
        json_put_number(row, "time_s", call.time_s);
        json_put_number(row, "total_s", call.total_s);
        json_put_number(row, "exposed_s", call.exposed_s);
    }
    return rows;
}

static json_t *layout_json(const model_plan *plan, size_t index, const char *label, bool explains)
{
    model_job job = MODEL_JOB_INIT;
    model_layout layout = MODEL_LAYOUT_INIT;
    model_step step = MODEL_STEP_INIT;
    model_plan_job(plan, &job);
    model_plan_layout(plan, index, &layout, &step);
    json_t *row = json_pack("{so sI}", "system", json_text(label), "rank", (json_int_t)index + 1);
    put_layout(row, &layout);
    put_job_choices(row, &job);
    put_step(row, &step);
    put_megatron_flags(row, plan, index);
    if (explains)
        json_object_set_new(row, "collectives", collectives_json(plan, index));
    return row;
}

/* The greatest saving comes first. An upgrade that the system's limits forbid is left out. */
static json_t *upgrades_json(const model_plan *plan)
{
    json_t *rows = json_array();
    for (size_t i = 0; i < model_plan_upgrade_count(plan); i++) {
        model_upgrade upgrade = MODEL_UPGRADE_INIT;
        model_error error;
        if (model_plan_upgrade(plan, i, &upgrade, &error) != MODEL_OK) {
            warn_user("an upgrade is left out: %s", error.message);
            continue;
        }
        size_t place = 0;
        while (place < json_array_size(rows) &&
               json_number_at(json_array_get(rows, place), "saving_fraction") >= upgrade.saving)
            place++;
        json_array_insert_new(rows, place,
                              json_pack("{so ss sf sf}", "link", json_text(upgrade.name), "change",
                                        upgrade.change, "step_s", upgrade.step_s, "saving_fraction",
                                        upgrade.saving));
    }
    return rows;
}

static void add_plan(json_t *result, const plan_request *request, const model_plan *plan,
                     const char *label)
{
    json_object_set_new(result, "job", job_json(plan));
    json_t *layouts = json_object_get(result, "layouts");
    size_t first = json_array_size(layouts);
    size_t count = model_plan_count(plan);
    for (size_t i = 0; i < count && i < request->top; i++)
        json_array_append_new(layouts, layout_json(plan, i, label, request->explain));
    size_t ties = 0;
    model_step step = MODEL_STEP_INIT;
    while (model_plan_layout(plan, ties, NULL, &step) == MODEL_OK && step.tied)
        ties++;
    json_t *summary = json_add_row(json_object_get(result, "systems"));
    json_put_text(summary, "system", label);
    json_put_integer(summary, "searched", (json_int_t)model_plan_searched(plan));
    json_put_integer(summary, "ranked", (json_int_t)count);
    json_put_integer(summary, "tied", (json_int_t)ties);
    json_t *best = json_array_get(layouts, first);
    json_object_set(summary, "best", best);
    bool fits = json_is_true(json_object_get(best, "fits"));
    json_object_set_new(summary, "upgrades", fits ? upgrades_json(plan) : json_array());
}

static bool add_case(json_t *result, const plan_request *request, const model_transformer *model,
                     const plan_case *one, model_error *error)
{
    model_system *system = system_open_with(one->system, &one->settings, error);
    model_plan *plan = NULL;
    bool ok = system && model_plan_search(system, model, &request->job, &request->given, &plan,
                                          error) == MODEL_OK;
    if (ok)
        add_plan(result, request, plan, one->label);
    model_plan_close(plan);
    model_system_close(system);
    return ok;
}

json_t *plan_result(const plan_request *request, model_error *error)
{
    model_transformer *model = NULL;
    if (model_transformer_open(request->model, &model, error) != MODEL_OK)
        return NULL;
    json_t *result =
        json_pack("{so sn s[] s[]}", "model", model_json(model), "job", "layouts", "systems");
    size_t count = 0;
    plan_case *cases = plan_cases_list(request, &count, error);
    bool ok = cases != NULL;
    for (size_t i = 0; ok && i < count; i++)
        ok = add_case(result, request, model, &cases[i], error);
    free(cases);
    model_transformer_close(model);
    if (!ok)
        json_decref(result);
    return ok ? result : NULL;
}
