#include "serve_output.h"

#include "measure/support/allocate.h"

#include <math.h>

static void append_pool(model_error *text, int replicas, int tp, int pp, int ep,
                        model_toggle attention_dp)
{
    error_append(text, "%d x %s %d", replicas, attention_dp == MODEL_TOGGLE_ON ? "dp" : "tp", tp);
    if (ep > 1)
        error_append(text, " ep %d", ep);
    if (pp > 1)
        error_append(text, " pp %d", pp);
}

model_error deployment_text(const model_deployment *layout)
{
    model_error text = {""};
    if (layout->prefill_replicas) {
        append_pool(&text, layout->prefill_replicas, layout->prefill_tp, layout->prefill_pp,
                    layout->prefill_ep, layout->prefill_attention_dp);
        error_append(&text, " -> ");
    }
    append_pool(&text, layout->replicas, layout->tp, layout->pp, layout->ep, layout->attention_dp);
    return text;
}

/* A field that is 0, such as a target that is not set, becomes null. */
static void put_fields(json_t *row, const input_field *fields, const void *record)
{
    for (const input_field *field = fields; field->name; field++) {
        const void *value = (const char *)record + field->offset;
        const int *integer = value;
        bool is_whole = field->kind == INPUT_WORD || field->kind == INPUT_COUNT;
        if (field->kind == INPUT_WORD && (*integer || field->vocabulary != MODEL_WORDS_TOGGLE))
            put_word(row, field->name, field->vocabulary, *integer);
        else if (is_whole ? *integer == 0 : *(const double *)value == 0)
            json_object_set_new(row, field->name, json_null());
        else if (is_whole)
            json_put_integer(row, field->name, *integer);
        else
            json_put_number(row, field->name, *(const double *)value);
    }
}

static void put_times(json_t *row, const model_serving *serving)
{
    static const model_dimension dimensions[] = {MODEL_DIMENSION_TP, MODEL_DIMENSION_EP,
                                                 MODEL_DIMENSION_PP};
    json_put_integer(row, "concurrency", serving->concurrency);
    json_put_number(row, "ttft_s", serving->ttft_s);
    json_put_number(row, "tpot_s", serving->tpot_s);
    json_put_number(row, "low_tpot_s", serving->low_tpot_s);
    json_put_number(row, "high_tpot_s", serving->high_tpot_s);
    put_word(row, "evidence", MODEL_WORDS_EVIDENCE, serving->evidence);
    json_put_number(row, "tokens_per_s", serving->tokens_per_s);
    json_put_number(row, "tokens_per_s_per_gpu", serving->tokens_per_s_per_gpu);
    json_put_number(row, "million_tokens_cost",
                    serving->million_tokens_cost > 0 ? serving->million_tokens_cost : NAN);
    json_put_number(row, "running", serving->running);
    json_put_number(row, "decode_s", serving->decode_s);
    json_put_number(row, "interruption_s", serving->interruption_s);
    for (size_t i = 0; i < COUNT_OF(dimensions); i++) {
        const char *word = model_word(MODEL_WORDS_DIMENSION, dimensions[i]);
        char key[32];
        snprintf(key, sizeof key, "%s_traffic_s", word);
        json_put_number(row, key, serving->traffic_s[dimensions[i]]);
        snprintf(key, sizeof key, "%s_sent_bytes", word);
        json_put_number(row, key, serving->sent_bytes[dimensions[i]]);
    }
    put_bytes(row, "transfer_bytes", serving->transfer_bytes);
    json_put_number(row, "transfer_s", serving->transfer_s);
    json_put_number(row, "balanced_ratio", serving->balanced_ratio);
}

static void put_command(json_t *row, const char *key, const system_serving *found, size_t index,
                        model_phase phase)
{
    model_error line;
    size_t length =
        model_serving_plan_command(found->plan, index, phase, line.message, sizeof line.message);
    json_put_text(row, key, length ? line.message : NULL);
}

json_t *deployment_row(const system_serving *found, size_t index)
{
    served one = served_at(found, index);
    const model_serving *serving = &one.serving;
    json_t *row =
        json_pack("{so sI}", "system", json_text(found->label), "rank", (json_int_t)index + 1);
    put_fields(row, deployment_fields, &one.layout);
    put_times(row, serving);
    json_put_integer(row, "max_requests", serving->max_requests);
    put_bytes(row, "weights_bytes", serving->weights_bytes);
    put_bytes(row, "buffers_bytes", serving->buffers_bytes);
    put_bytes(row, "cache_bytes", serving->cache_bytes);
    put_bytes(row, "request_bytes", serving->request_bytes);
    put_bytes(row, "memory_limit_bytes", found->service.memory_limit_bytes);
    put_bytes(row, "excess_bytes", serving->excess_bytes);
    json_object_set_new(row, "fits", json_boolean(serving->fits));
    json_put_number(row, "target_miss_fraction", serving->target_miss);
    json_object_set_new(row, "tied", json_boolean(serving->tied));
    json_put_integer(row, "idle_gpus", serving->idle_gpus);
    json_put_text(row, "broken_rule", serving->broken_rule);
    put_command(row, "command", found, index, MODEL_PHASE_DECODE);
    put_command(row, "prefill_command", found, index, MODEL_PHASE_PREFILL);
    return row;
}

json_t *phase_rows(const system_serving *found, size_t index, model_phase phase)
{
    json_t *rows = json_array();
    model_collective call = MODEL_COLLECTIVE_INIT;
    for (size_t i = 0;
         model_serving_plan_collective(found->plan, index, phase, i, &call) == MODEL_OK; i++)
        json_array_append_new(rows, collective_row(&call));
    return rows;
}

static json_t *deployment_json(const system_serving *found, size_t index, bool explains)
{
    json_t *row = deployment_row(found, index);
    if (explains) {
        json_object_set_new(row, "collectives", phase_rows(found, index, MODEL_PHASE_DECODE));
        json_object_set_new(row, "prefill_collectives",
                            phase_rows(found, index, MODEL_PHASE_PREFILL));
    }
    return row;
}

static json_t *all_rows(const serve_result *result, bool explains)
{
    json_t *rows = json_array();
    for (size_t i = 0; i < result->system_count; i++)
        for (size_t j = 0; j < result->systems[i].shown; j++)
            json_array_append_new(rows, deployment_json(&result->systems[i], j, explains));
    return rows;
}

json_t *serve_document(const serve_result *result, bool explains)
{
    json_t *systems = json_array();
    for (size_t i = 0; i < result->system_count; i++) {
        const system_serving *found = &result->systems[i];
        json_t *summary = json_add_row(systems);
        json_put_text(summary, "system", found->label);
        json_put_integer(summary, "searched", (json_int_t)model_serving_plan_searched(found->plan));
        json_put_integer(summary, "ranked", (json_int_t)model_serving_plan_count(found->plan));
        json_object_set_new(summary, "best", deployment_json(found, 0, explains));
    }
    json_t *service = json_object();
    put_fields(service, service_fields, &result->systems[0].service);
    json_object_del(service, "memory_limit_bytes"); /* each system has its own */
    return json_pack("{so so so so}", "model", model_json(result->model), "service", service,
                     "layouts", all_rows(result, explains), "systems", systems);
}

void print_serve_csv(const serve_result *result)
{
    print_ranking_csv(result->model, all_rows(result, false));
}
