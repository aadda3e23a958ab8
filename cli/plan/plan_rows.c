#include "plan_measured.h"
#include "plan_output.h"

#include "measure/timings/field_text.h"

#include <math.h>
#include <stdlib.h>

static void put_job_choices(json_t *row, const model_job *job)
{
    put_word(row, "precision", MODEL_WORDS_PRECISION, job->precision);
    put_word(row, "attention", MODEL_WORDS_ATTENTION, job->attention);
    put_word(row, "overlap", MODEL_WORDS_TOGGLE, job->overlap);
}

static void put_field(json_t *row, const input_field *field, const void *record)
{
    char buffer[FIELD_TEXT_BYTES];
    const char *text = field_format(field, record, buffer);
    bool is_word = field->kind == INPUT_WORD;
    if (field->kind == INPUT_COUNT || (is_word && field->vocabulary == MODEL_WORDS_ZERO))
        json_put_integer(row, field->name, strtol(text, NULL, 10));
    else if (is_word)
        json_put_text(row, field->name, *text ? text : model_word(field->vocabulary, 0));
    else
        json_put_number(row, field->name, *text ? strtod(text, NULL) : NAN);
}

static json_t *job_json(const model_job *job)
{
    json_t *row = json_pack("{si si si ss}", "gpus", job->gpus, "global_batch", job->global_batch,
                            "seq", job->seq, "order", job->order);
    put_job_choices(row, job);
    put_word(row, "fp8_dispatch", MODEL_WORDS_TOGGLE, job->fp8_dispatch);
    json_object_set_new(row, "imbalance",
                        job->imbalance > 0 ? json_real(job->imbalance) : json_null());
    for (const input_field *field = job_fields; field->name; field++)
        if (field->offset >= offsetof(model_job, capacity) &&
            (field->kind == INPUT_WORD || field_is_number(field)))
            put_field(row, field, job);
    return row;
}

/* The fields from `schedule` on are the `late` ones. They end a row, so that the columns of earlier
 * releases keep their places in CSV. */
static void put_layout(json_t *row, const model_layout *layout, bool late)
{
    for (const input_field *field = layout_fields; field->name; field++)
        if (late == (field->offset >= offsetof(model_layout, schedule)))
            put_field(row, field, layout);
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

short_text interval_text(const model_step *step)
{
    short_text text;
    snprintf(text.text, sizeof text.text, "%.20s-%.20s s", number_text(step->low_step_s).text,
             number_text(step->high_step_s).text);
    return text;
}

const char *settings_title(const planned_layout *planned)
{
    if (planned->job.framework == MODEL_FRAMEWORK_TORCHTITAN)
        return "torchtitan settings of the first layout, as lines of a recipe";
    return planned->job.framework == MODEL_FRAMEWORK_MAXTEXT
               ? "MaxText settings of the first layout"
               : "Megatron-LM flags of the first layout";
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

json_t *layout_row(const planned_layout *planned)
{
    const model_job *job = &planned->job;
    json_t *row = json_pack("{so sI}", "system", json_text(planned->system_label), "rank",
                            (json_int_t)planned->index + 1);
    put_layout(row, &planned->layout, false);
    put_job_choices(row, job);
    put_step(row, &planned->step);
    json_put_text(row, "megatron_flags", planned->megatron_flags);
    put_layout(row, &planned->layout, true);
    json_object_set_new(row, "domains", json_integer(planned->step.domains));
    json_object_set_new(row, "idle_gpus", json_integer(planned->step.idle_gpus));
    put_uncertainty_and_cost(row, &planned->step);
    json_put_integer(row, "gpus", job->gpus);
    json_put_number(row, "scaling_efficiency", planned->scaling_efficiency);
    put_word(row, "framework", MODEL_WORDS_FRAMEWORK, job->framework);
    json_put_text(row, "settings", planned->settings);
    json_put_text(row, "environment", model_plan_environment(planned->plan, planned->index));
    put_corrections(row, &planned->step);
    return row;
}

json_t *collective_rows(const planned_layout *planned)
{
    json_t *rows = json_array();
    model_collective call = MODEL_COLLECTIVE_INIT;
    for (size_t i = 0; model_plan_collective(planned->plan, planned->index, i, &call) == MODEL_OK;
         i++)
        json_array_append_new(rows, collective_row(&call));
    return rows;
}

json_t *upgrade_rows(const system_plan *found)
{
    json_t *rows = json_array();
    for (size_t i = 0; i < found->upgrade_count; i++) {
        json_t *row = json_add_row(rows);
        json_put_text(row, "link", found->upgrades[i].name);
        json_put_text(row, "change", found->upgrades[i].change);
        json_put_number(row, "step_s", found->upgrades[i].step_s);
        json_put_number(row, "saving_fraction", found->upgrades[i].saving);
    }
    return rows;
}

static json_t *layout_json(const planned_layout *planned, bool explains)
{
    json_t *row = layout_row(planned);
    json_t *notes = json_array();
    for (size_t i = 0; model_plan_note(planned->plan, planned->index, i); i++)
        json_array_append_new(notes, json_text(model_plan_note(planned->plan, planned->index, i)));
    json_object_set_new(row, "notes", notes);
    if (explains)
        json_object_set_new(row, "collectives", collective_rows(planned));
    return row;
}

json_t *plan_document(const plan_result *result, bool explains)
{
    json_t *layouts = json_array();
    json_t *systems = json_array();
    for (size_t i = 0; i < result->system_count; i++) {
        const system_plan *found = &result->systems[i];
        for (size_t j = 0; j < found->layout_count; j++)
            json_array_append_new(layouts, layout_json(&found->layouts[j], explains));
        json_t *summary = json_add_row(systems);
        json_put_text(summary, "system", found->layouts->system_label);
        json_put_integer(summary, "gpus", found->layouts->job.gpus);
        json_put_integer(summary, "searched", (json_int_t)model_plan_searched(found->plan));
        json_put_integer(summary, "ranked", (json_int_t)model_plan_count(found->plan));
        json_put_integer(summary, "tied", (json_int_t)found->ties);
        json_object_set_new(summary, "best", layout_json(found->layouts, explains));
        json_object_set_new(summary, "upgrades", upgrade_rows(found));
    }
    return json_pack("{so so so so}", "model", model_json(result->model), "job",
                     job_json(&result->systems[0].layouts[0].job), "layouts", layouts, "systems",
                     systems);
}
