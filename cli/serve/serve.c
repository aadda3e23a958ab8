/* `flitwise serve`: ranks the layouts that serve a model, and prints them. */
#include "commands.h"

#include "measure/support/allocate.h"
#include "ranking/ranking.h"
#include "report/charts.h"
#include "report/plot.h"

#include <math.h>

typedef struct served {
    model_service service; /* with its defaults filled in */
    model_deployment layout;
    model_serving serving;
} served;

static const table_column batch_columns[] = {
    {"predicted_ttft_ms", .style = STYLE_NUMBER},
    {"predicted_tpot_ms", .style = STYLE_NUMBER},
    {"low_tpot_ms", .style = STYLE_NUMBER},
    {"high_tpot_ms", .style = STYLE_NUMBER},
    {"predicted_output_tokens_per_s", .style = STYLE_NUMBER},
    {"fits", .style = STYLE_TEXT},
};

static model_status predict_row(const run_reader *run, row_result *result, model_error *error)
{
    const serving_run *row = run->record;
    model_serving found = MODEL_SERVING_INIT;
    model_status status = model_serving_predict(run->system, run->model, &row->service,
                                                &row->deployment, &found, error);
    *result = (row_result){{found.ttft_s * 1e3, found.tpot_s * 1e3, found.low_tpot_s * 1e3,
                            found.high_tpot_s * 1e3, found.tokens_per_s, found.fits},
                           {found.broken_rule}};
    if (!row->service.concurrency)
        result->notes[1] =
            "with no concurrency given, it is timed at the highest that fits and meets the targets";
    return status;
}

static bool has_time(const void *record)
{
    const serving_run *row = record;
    return row->ttft_s + row->tpot_s + row->tokens_per_s != 0;
}

static model_status add_measured(model_runs *measured, const run_reader *run, model_error *error)
{
    const serving_run *row = run->record;
    return model_runs_add_serving(measured, run->system, run->model, &row->service,
                                  &row->deployment, row->ttft_s, row->tpot_s, row->tokens_per_s,
                                  error);
}

static served served_at(const search *found, size_t index)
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

static void put_layout(json_t *row, const search *found, size_t index, bool explains)
{
    served one = served_at(found, index);
    const model_serving *serving = &one.serving;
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
}

static const char *pool_text(int replicas, int tp, int pp, int ep, model_toggle attention_dp)
{
    return lasting_text("%d x %s %d%s%s", replicas, attention_dp == MODEL_TOGGLE_ON ? "dp" : "tp",
                        tp, ep > 1 ? lasting_text(" ep %d", ep) : "",
                        pp > 1 ? lasting_text(" pp %d", pp) : "");
}

/* Such as "4 x tp 2", or "1 x tp 8 -> 3 x dp 8 ep 8" with a prefill pool. */
static const char *deployment_text(const model_deployment *layout)
{
    const char *decode =
        pool_text(layout->replicas, layout->tp, layout->pp, layout->ep, layout->attention_dp);
    if (!layout->prefill_replicas)
        return decode;
    const char *prefill =
        pool_text(layout->prefill_replicas, layout->prefill_tp, layout->prefill_pp,
                  layout->prefill_ep, layout->prefill_attention_dp);
    return lasting_text("%s -> %s", prefill, decode);
}

static void put_cells(json_t *row, const ranking *self, listed_layout listed)
{
    (void)self;
    served one = served_at(listed.found, listed.index);
    const model_serving *serving = &one.serving;
    json_put_text(row, "layout", deployment_text(&one.layout));
    double traffic_s = 0;
    for (int dimension = 0; dimension < MODEL_MAX_DIMENSIONS; dimension++)
        traffic_s += serving->traffic_s[dimension];
    json_put_number(row, "traffic", traffic_s / serving->tpot_s);
    json_put_number(row, "prefill", serving->interruption_s / serving->tpot_s);
    if (serving->fits && serving->target_miss > 0)
        json_put_number(row, "miss", serving->target_miss);
}

static const table_column layout_columns[] = {
    {"place", "", STYLE_TEXT},
    {"system", "system", STYLE_TEXT},
    {"layout", "replicas x layout", STYLE_TEXT},
    {"concurrency", "requests\nin flight", STYLE_NUMBER},
    {"max_requests", "requests\nthat fit", STYLE_NUMBER},
    {"ttft_s", "TTFT", STYLE_SECONDS},
    {"tpot_s", "TPOT", STYLE_SECONDS},
    {"traffic", "TPOT in\ntraffic", STYLE_PERCENT},
    {"prefill", "TPOT in\nprefill", STYLE_PERCENT},
    {"tokens", "tokens/s", STYLE_NUMBER},
    {"tokens_per_s_per_gpu", "tokens/s\nper GPU", STYLE_NUMBER},
    {"million_tokens_cost", "cost per\n1M tokens", STYLE_NUMBER},
    {"idle_gpus", "idle\nGPUs", STYLE_NUMBER},
    {"miss", "misses\ntarget by", STYLE_PERCENT},
    {"over", "does not\nfit by", STYLE_NUMBER},
};

static void print_target_miss(FILE *out, bool is_alone, const model_service *service,
                              const model_serving *best)
{
    bool is_ttft = best->ttft_s * service->max_tpot_s > best->tpot_s * service->max_ttft_s
                       ? service->max_ttft_s > 0
                       : service->max_tpot_s == 0;
    print_remark(out, "%s has a %s of %s, which is %s over the target of %s.",
                 is_alone ? "This layout" : "No layout meets the targets. The nearest miss",
                 is_ttft ? "TTFT" : "TPOT", time_text(is_ttft ? best->ttft_s : best->tpot_s).text,
                 percent_text(best->target_miss).text,
                 time_text(is_ttft ? service->max_ttft_s : service->max_tpot_s).text);
}

static void print_pools(FILE *out, const served *best)
{
    const model_deployment *layout = &best->layout;
    double ratio = (double)layout->prefill_tp * layout->prefill_pp * layout->prefill_replicas /
                   ((double)layout->tp * layout->pp * layout->replicas);
    print_remark(out,
                 "The prefill pool is left of the arrow. A request's KV cache of %s reaches the "
                 "decode pool in %s.",
                 bytes_text(best->serving.transfer_bytes).text,
                 time_text(best->serving.transfer_s).text);
    print_remark(
        out, "The pools balance at %s prefill GPUs for each decode GPU, and this layout has %s.",
        number_text(best->serving.balanced_ratio).text, number_text(ratio).text);
}

/* Says what --measured has done, by timing the best layout without it. */
static void print_corrections(FILE *out, const ranking *self, const search *found, served best)
{
    model_serving plain = MODEL_SERVING_INIT;
    best.service.measured = NULL;
    best.service.concurrency = best.serving.concurrency;
    if (model_serving_predict(found->on.system, self->model, &best.service, &best.layout, &plain,
                              NULL) == MODEL_OK)
        print_remark(out, "The measured runs change its TTFT by %+.0f%% and its TPOT by %+.0f%%.",
                     100 * (best.serving.ttft_s / plain.ttft_s - 1),
                     100 * (best.serving.tpot_s / plain.tpot_s - 1));
}

static void print_best_in_words(FILE *out, const ranking *self, const search *found)
{
    static const char *const evidence[] = {
        [MODEL_EVIDENCE_SPECIFICATION] =
            "specification only, since no serving run used this accelerator",
        [MODEL_EVIDENCE_EXTRAPOLATED] =
            "extrapolated, since its size, pools, model or hardware differ from the timed runs",
        [MODEL_EVIDENCE_MEASURED] = "measured, by runs of this size on this accelerator",
    };
    served best = served_at(found, 0);
    const model_serving *serving = &best.serving;
    bool is_alone = model_serving_plan_searched(found->serving) == 1;
    if (!best.service.concurrency && serving->fits && serving->target_miss <= 0)
        print_remark(out,
                     "Each layout has the most requests in flight that fit and meet the targets.");
    if (!serving->fits)
        print_misfit(out, is_alone, serving->excess_bytes, best.service.memory_limit_bytes);
    else if (serving->target_miss > 0)
        print_target_miss(out, is_alone, &best.service, serving);
    print_interval(out, "TPOT", serving->low_tpot_s, serving->high_tpot_s,
                   evidence[serving->evidence]);
    if (self->measured)
        print_corrections(out, self, found, best);
    print_remark(out, "Memory of each GPU: weights %s, buffers %s, KV cache %s at %s a request.",
                 bytes_text(serving->weights_bytes).text, bytes_text(serving->buffers_bytes).text,
                 bytes_text(serving->cache_bytes).text, bytes_text(serving->request_bytes).text);
    if (serving->fits && serving->running < 0.9 * serving->concurrency)
        print_remark(out, "Only %.0f requests decode at once; the others wait for %s.",
                     serving->running,
                     serving->running >= serving->max_requests ? "room in the cache" : "prefill");
    if (best.layout.prefill_replicas)
        print_pools(out, &best);
    if (serving->broken_rule)
        print_remark(out, "Note: %s would refuse this layout: %s.",
                     model_word(MODEL_WORDS_ENGINE, best.service.engine), serving->broken_rule);
}

static void print_best(FILE *out, const ranking *self, const search *found)
{
    print_best_in_words(out, self, found);
    print_collectives(out, "Collectives of the first layout, in a decode step",
                      json_object_get(found->best, "collectives"));
    print_collectives(out, "Collectives of the first layout, in a prefill step",
                      json_object_get(found->best, "prefill_collectives"));
    const char *prefill = json_text_at(found->best, "prefill_command");
    if (*prefill)
        print_command(out, "Command for each prefill replica of the first layout", "", prefill);
    print_command(out,
                  *prefill ? "Command for each decode replica"
                           : "Command for each replica of the first layout",
                  "", json_text_at(found->best, "command"));
}

/* Doubles the load until the cache is full, and marks the load that was ranked. */
static void trace_curve(const ranking *self, const search *found, const served *one, plot *chart,
                        const char *name)
{
    size_t line = plot_add_series(chart, name, series_colour(chart->series_count), SERIES_LINE);
    model_service service = one->service;
    int ranked = one->serving.concurrency;
    int most = one->serving.max_requests > ranked ? one->serving.max_requests : ranked;
    for (int last = 0; last < most; last = service.concurrency) {
        int next = last ? (int)fmin(2.0 * last, most) : 1;
        service.concurrency = last < ranked && ranked < next ? ranked : next;
        model_serving serving = MODEL_SERVING_INIT;
        if (model_serving_predict(found->on.system, self->model, &service, &one->layout, &serving,
                                  NULL) != MODEL_OK)
            continue;
        const char *tooltip =
            lasting_text("%s: %d requests, TTFT %s, TPOT %s", name, serving.concurrency,
                         time_text(serving.ttft_s).text, time_text(serving.tpot_s).text);
        plot_add_point(chart, line,
                       (plot_point){1 / serving.tpot_s, serving.tokens_per_s_per_gpu,
                                    service.concurrency == ranked ? 6 : 2.5, tooltip});
    }
}

static bar bar_of(const model_serving *serving, const char *label)
{
    const double *traffic_s = serving->traffic_s;
    bar item = {label, lasting_text("%s", count_text(serving->concurrency, "request").text),
                .parts_s = {serving->decode_s, serving->interruption_s,
                            traffic_s[MODEL_DIMENSION_TP], traffic_s[MODEL_DIMENSION_EP],
                            traffic_s[MODEL_DIMENSION_PP]},
                .is_marked = !serving->fits || serving->target_miss > 0};
    const char *fault = serving->fits ? "; too slow" : "; too large";
    item.note =
        lasting_text("%s, %s tokens/s a GPU%s", time_text(serving->tpot_s).text,
                     number_text(serving->tokens_per_s_per_gpu).text, item.is_marked ? fault : "");
    return item;
}

static void draw_charts(FILE *out, const ranking *self, const listed_layout *listed, size_t count)
{
    static const char *const parts[] = {"decode", "prefill of others", "TP", "EP", "PP", NULL};
    if (!listed->is_side_by_side && count > SERIES_COLOURS)
        count = SERIES_COLOURS;
    plot chart = plot_of(out, "Throughput for each GPU: output tokens/s", AXIS_NUMBER, AXIS_NUMBER);
    chart.x_title = "Speed for each user: output tokens/s";
    bar bars[MAX_CASES];
    for (size_t i = 0; i < count; i++) {
        const search *found = listed[i].found;
        served one = served_at(found, listed[i].index);
        const char *name = deployment_text(&one.layout);
        if (listed->is_side_by_side)
            name = lasting_text("%s: %s", found->on.label, name);
        trace_curve(self, found, &one, &chart, name);
        bars[i] = bar_of(&one.serving, name);
    }
    plot_start(&chart);
    plot_end(&chart);
    print_remark(out,
                 "The requests in flight double from dot to dot. The bars are for the large dots.");
    bar_chart_draw(out, "The time of an output token, in parts", parts, bars, count);
}

static const ranking_view view = {layout_columns, COUNT_OF(layout_columns), put_cells, draw_charts,
                                  print_best};

static const ranking_command command = {
    .usage = "flitwise serve --system NAME --model FILE --gpus N --input-tokens N --output-tokens "
             "N [OPTION]...",
    .description = "Ranks the ways to serve a model, by output tokens per second per GPU. The "
                   "options that you\n"
                   "give stay fixed, and it searches the rest. TTFT is the time to the first "
                   "token, and TPOT the\n"
                   "time per output token.\n\nExamples:\n"
                   "  flitwise serve --system dgx-h100 --model config.json --gpus 8 \\\n"
                   "      --input-tokens 2000 --output-tokens 500 --max-tpot 50ms\n"
                   "  flitwise serve --batch runs.csv --format csv",
    .job_key = "service",
    .job_fields = service_fields,
    .layout_fields = deployment_fields,
    .batch_columns = batch_columns,
    .batch_column_count = COUNT_OF(batch_columns),
    .predict_row = predict_row,
    .time_columns = "ttft_ms, tpot_ms or output_tokens_per_s",
    .has_time = has_time,
    .add_measured = add_measured,
    .put_layout = put_layout,
    .view = &view,
};

int serve_command(int argc, char **argv)
{
    static ranking self;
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
    ranking_print(&self, &service,
                  lasting_text(", on %s: %s in and %d out, with %s, %s weights and %s cache",
                               count_text(service.gpus, "GPU").text,
                               count_text(service.input_tokens, "token").text,
                               service.output_tokens,
                               model_word(MODEL_WORDS_ENGINE, service.engine),
                               model_word(MODEL_WORDS_WEIGHTS, service.weights),
                               model_word(MODEL_WORDS_KV_CACHE, service.kv_cache)));
    return STATUS_OK;
}
