#include "serve.h"

#include "commands.h"
#include "measure/support/allocate.h"

#include <math.h>

static const table_column batch_columns[] = {
    {"predicted_ttft_ms", .style = STYLE_NUMBER},
    {"predicted_tpot_ms", .style = STYLE_NUMBER},
    {"low_tpot_ms", .style = STYLE_NUMBER},
    {"high_tpot_ms", .style = STYLE_NUMBER},
    {"predicted_output_tokens_per_s", .style = STYLE_NUMBER},
    {"fits", .style = STYLE_TEXT},
};

static bool predict_row(const void *record, const opened_run *run, row_result *result,
                        model_error *error)
{
    const serving_run *row = record;
    model_serving found = MODEL_SERVING_INIT;
    if (model_serving_predict(run->system, run->model, &row->service, &row->deployment, &found,
                              error) != MODEL_OK)
        return false;
    *result = (row_result){{found.ttft_s * 1e3, found.tpot_s * 1e3, found.low_tpot_s * 1e3,
                            found.high_tpot_s * 1e3, found.tokens_per_s, found.fits},
                           {found.broken_rule}};
    if (!row->service.concurrency)
        result->notes[1] =
            "with no concurrency, it is timed at the most that fits and meets the targets";
    return true;
}

static bool add_measured(const void *record, const opened_run *run, void *context,
                         model_error *error)
{
    const serving_run *row = record;
    return row->ttft_s + row->tpot_s + row->tokens_per_s == 0 ||
           model_runs_add_serving(ranking_runs_for(context, run), run->system, run->model,
                                  &row->service, &row->deployment, row->ttft_s, row->tpot_s,
                                  row->tokens_per_s, error) == MODEL_OK;
}

served served_at(const search *found, size_t index)
{
    served one = {MODEL_SERVICE_INIT, MODEL_DEPLOYMENT_INIT, MODEL_SERVING_INIT};
    model_serving_plan_service(found->serving, &one.service);
    model_serving_plan_deployment(found->serving, index, &one.layout, &one.serving);
    return one;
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

static void put_command(json_t *row, const char *key, const search *found, size_t index,
                        model_phase phase)
{
    model_error line;
    size_t length =
        model_serving_plan_command(found->serving, index, phase, line.message, sizeof line.message);
    json_put_text(row, key, length ? line.message : NULL);
}

static json_t *phase_rows(const search *found, size_t index, model_phase phase)
{
    json_t *rows = json_array();
    model_collective call = MODEL_COLLECTIVE_INIT;
    for (size_t i = 0;
         model_serving_plan_collective(found->serving, index, phase, i, &call) == MODEL_OK; i++)
        add_collective_row(rows, &call);
    return rows;
}

json_t *serve_layout_json(const search *found, size_t index, bool explains)
{
    served one = served_at(found, index);
    const model_serving *serving = &one.serving;
    json_t *row =
        json_pack("{so sI}", "system", json_text(found->on.label), "rank", (json_int_t)index + 1);
    put_fields(row, deployment_fields, &one.layout, sizeof one.layout);
    put_times(row, serving);
    json_put_integer(row, "max_requests", serving->max_requests);
    put_bytes(row, "weights_bytes", serving->weights_bytes);
    put_bytes(row, "buffers_bytes", serving->buffers_bytes);
    put_bytes(row, "cache_bytes", serving->cache_bytes);
    put_bytes(row, "request_bytes", serving->request_bytes);
    put_bytes(row, "memory_limit_bytes", one.service.memory_limit_bytes);
    put_bytes(row, "excess_bytes", serving->excess_bytes);
    json_object_set_new(row, "fits", json_boolean(serving->fits));
    json_put_number(row, "target_miss_fraction", serving->target_miss);
    json_object_set_new(row, "tied", json_boolean(serving->tied));
    json_put_integer(row, "idle_gpus", serving->idle_gpus);
    json_put_text(row, "broken_rule", serving->broken_rule);
    put_command(row, "command", found, index, MODEL_PHASE_DECODE);
    put_command(row, "prefill_command", found, index, MODEL_PHASE_PREFILL);
    if (explains) {
        json_object_set_new(row, "collectives", phase_rows(found, index, MODEL_PHASE_DECODE));
        json_object_set_new(row, "prefill_collectives",
                            phase_rows(found, index, MODEL_PHASE_PREFILL));
    }
    return row;
}

static const ranking_command command = {
    .usage = "flitwise serve --system NAME --model FILE --gpus N --input-tokens N --output-tokens "
             "N [OPTION]...",
    .description =
        "Ranks the ways to serve a model, by output tokens a second for each GPU. What you\n"
        "give stays fixed, and the rest is searched. Defaults are in parentheses.\n"
        "  flitwise serve --system dgx-h100 --model config.json --gpus 8 \\\n"
        "      --input-tokens 2000 --output-tokens 500 --max-tpot 50ms\n"
        "  flitwise serve --batch runs.csv --format csv",
    .job_fields = service_fields,
    .layout_fields = deployment_fields,
    .time_columns = "ttft_ms, tpot_ms or output_tokens_per_s",
    .add_measured = add_measured,
    .batch_columns = batch_columns,
    .batch_column_count = COUNT_OF(batch_columns),
    .predict_row = predict_row,
    .layout_json = serve_layout_json,
    .print_tables = print_serve_tables,
    .print_page = print_serve_page,
};

int serve_command(int argc, char **argv)
{
    ranking self;
    serving_run asked = SERVING_RUN_INIT;
    model_deployment given = MODEL_DEPLOYMENT_INIT;
    ranking_parse(&self, &command, &asked.service, &given, argc, argv);
    asked.names = self.names; /* these and the service stand for cells that --measured leaves out */
    serving_run blank = SERVING_RUN_INIT;
    blank.service.measured = asked.service.measured =
        ranking_read_measured(&self, serving_run_format(&asked, true));
    if (self.flags.batch)
        return ranking_print_batch(&self, serving_run_format(&blank, false));
    ranking_open(&self);
    for (size_t i = 0; i < self.flags.case_count; i++) {
        search found = {.on = self.flags.cases[i]};
        model_error error;
        if (model_serving_plan_search(found.on.system, self.model, &asked.service, &given,
                                      &found.serving, &error) != MODEL_OK)
            die("%s", error.message);
        size_t ranked = model_serving_plan_count(found.serving);
        for (size_t j = 0; j < ranked; j++)
            found.ties += served_at(&found, j).serving.tied;
        ranking_add(&self, found, model_serving_plan_searched(found.serving), ranked);
    }
    model_service service = served_at(self.searches, 0).service;
    const char *title = lasting_text("Serving %.100s on %s, %d tokens in and %d out",
                                     self.shape.model_type, count_text(service.gpus, "GPU").text,
                                     service.input_tokens, service.output_tokens);
    ranking_print(&self, title, "service", &service);
    return STATUS_OK;
}
