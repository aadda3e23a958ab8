/* A plan as JSON. New members go at the end of a row, so that CSV columns keep their places. */
#include "plan.h"

#include "measure/support/allocate.h"

#include <math.h>
#include <stdlib.h>

planned planned_at(const search *found, size_t index)
{
    planned one = {MODEL_JOB_INIT, MODEL_LAYOUT_INIT, MODEL_STEP_INIT};
    model_plan_job(found->training, &one.job);
    model_plan_layout(found->training, index, &one.layout, &one.step);
    return one;
}

static void put_by_dimension(json_t *row, const char *suffix, const double *values)
{
    for (int i = 0; model_word(MODEL_WORDS_DIMENSION, i); i++) {
        char key[32];
        snprintf(key, sizeof key, "%s_%s", model_word(MODEL_WORDS_DIMENSION, i), suffix);
        json_put_number(row, key, values[i]);
    }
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

static void put_uncertainty_and_cost(json_t *row, const model_step *step)
{
    json_put_number(row, "low_step_s", step->low_step_s);
    json_put_number(row, "high_step_s", step->high_step_s);
    put_word(row, "evidence", MODEL_WORDS_EVIDENCE, step->evidence);
    put_bytes(row, "low_memory_bytes", step->low_memory_bytes);
    put_bytes(row, "high_memory_bytes", step->high_memory_bytes);
    json_object_set_new(row, "tight", json_boolean(step->tight));
    json_put_number(row, "train_days", step->train_days > 0 ? step->train_days : NAN);
    json_put_number(row, "train_cost", step->train_cost > 0 ? step->train_cost : NAN);
}

static void put_exported(json_t *row, const char *key, const model_plan *plan, size_t index,
                         size_t (*write)(const model_plan *, size_t, char *, size_t))
{
    size_t capacity_bytes = write(plan, index, NULL, 0) + 1;
    char *text = allocate(capacity_bytes, 1);
    write(plan, index, text, capacity_bytes);
    json_put_text(row, key, text);
    free(text);
}

static json_t *collective_rows(const model_plan *plan, size_t index)
{
    json_t *rows = json_array();
    model_collective call = MODEL_COLLECTIVE_INIT;
    for (size_t i = 0; model_plan_collective(plan, index, i, &call) == MODEL_OK; i++)
        add_collective_row(rows, &call);
    return rows;
}

json_t *plan_layout_json(const search *found, size_t index, bool explains)
{
    planned one = planned_at(found, index);
    json_t *row =
        json_pack("{so sI}", "system", json_text(found->on.label), "rank", (json_int_t)index + 1);
    put_fields(row, layout_fields, &one.layout, offsetof(model_layout, schedule));
    put_word(row, "precision", MODEL_WORDS_PRECISION, one.job.precision);
    put_word(row, "attention", MODEL_WORDS_ATTENTION, one.job.attention);
    put_word(row, "overlap", MODEL_WORDS_TOGGLE, one.job.overlap);
    put_step(row, &one.step);
    put_exported(row, "megatron_flags", found->training, index, model_plan_megatron_flags);
    put_fields(row, layout_fields, &one.layout, sizeof one.layout);
    json_put_integer(row, "domains", one.step.domains);
    json_put_integer(row, "idle_gpus", one.step.idle_gpus);
    put_uncertainty_and_cost(row, &one.step);
    json_put_integer(row, "gpus", one.job.gpus);
    json_put_number(row, "scaling_efficiency",
                    model_plan_scaling_efficiency(found->training, index, found->baseline));
    put_word(row, "framework", MODEL_WORDS_FRAMEWORK, one.job.framework);
    put_exported(row, "settings", found->training, index, model_plan_settings);
    json_put_text(row, "environment", model_plan_environment(found->training, index));
    json_put_number(row, "compute_correction", one.step.compute_correction);
    json_put_number(row, "host_correction", one.step.host_correction);
    put_by_dimension(row, "correction", one.step.traffic_correction);
    json_t *notes = json_array();
    for (size_t i = 0; model_plan_note(found->training, index, i); i++)
        json_array_append_new(notes, json_text(model_plan_note(found->training, index, i)));
    json_object_set_new(row, "notes", notes);
    if (explains)
        json_object_set_new(row, "collectives", collective_rows(found->training, index));
    return row;
}
