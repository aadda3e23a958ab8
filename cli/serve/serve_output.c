/* Serving layouts for people: the tables in the terminal, and then the page of --report. */
#include "serve.h"

#include "measure/support/allocate.h"
#include "report/charts.h"
#include "report/plot.h"

#include <math.h>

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

static json_t *table_row(const ranking *self, const search *found, size_t index)
{
    (void)self;
    served one = served_at(found, index);
    const model_serving *serving = &one.serving;
    json_t *row = serve_layout_json(found, index, false);
    json_put_text(row, "layout", deployment_text(&one.layout));
    json_put_formatted(row, "tokens", "%.0f", serving->tokens_per_s);
    double traffic_s = 0;
    for (int dimension = 0; dimension < MODEL_MAX_DIMENSIONS; dimension++)
        traffic_s += serving->traffic_s[dimension];
    json_put_number(row, "traffic", traffic_s / serving->tpot_s);
    json_put_number(row, "prefill", serving->interruption_s / serving->tpot_s);
    if (!serving->fits)
        json_put_text(row, "over", bytes_text(serving->excess_bytes).text);
    else if (serving->target_miss > 0)
        json_put_number(row, "miss", serving->target_miss);
    return row;
}

static const table_column layout_columns[] = {
    {"place", "", STYLE_TEXT},
    {"label", "system", STYLE_TEXT},
    {"layout", "replicas x layout", STYLE_TEXT},
    {"concurrency", "requests", STYLE_NUMBER},
    {"max_requests", "KV cache\nlimit", STYLE_NUMBER},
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
static const layout_table table = {layout_columns, COUNT_OF(layout_columns), table_row};

static void print_miss(FILE *out, const search *found, const model_service *service,
                       const model_serving *best)
{
    bool is_alone = model_serving_plan_searched(found->serving) == 1;
    if (!best->fits) {
        fprintf(out, "%s needs %s more than the limit of %s.\n",
                is_alone ? "This layout does not fit: it" : "Nothing fits. The nearest miss",
                bytes_text(best->excess_bytes).text, bytes_text(service->memory_limit_bytes).text);
    } else if (best->target_miss > 0) {
        bool is_ttft = best->ttft_s * service->max_tpot_s > best->tpot_s * service->max_ttft_s
                           ? service->max_ttft_s > 0
                           : service->max_tpot_s == 0;
        fprintf(out, "%s has a %s of %s, which is %s over the target of %s.\n",
                is_alone ? "This layout" : "No layout meets the targets. The nearest miss",
                is_ttft ? "TTFT" : "TPOT", time_text(is_ttft ? best->ttft_s : best->tpot_s).text,
                percent_text(best->target_miss).text,
                time_text(is_ttft ? service->max_ttft_s : service->max_tpot_s).text);
    }
}

static void print_pools(FILE *out, const served *best)
{
    const model_deployment *layout = &best->layout;
    double ratio = (double)layout->prefill_tp * layout->prefill_pp * layout->prefill_replicas /
                   ((double)layout->tp * layout->pp * layout->replicas);
    fprintf(out, "Each request's cache of %s reaches the decode pool in %s.\n",
            bytes_text(best->serving.transfer_bytes).text,
            time_text(best->serving.transfer_s).text);
    fprintf(out, "The pools balance at %s prefill GPUs for each decode GPU, and have %s.\n",
            number_text(best->serving.balanced_ratio).text, number_text(ratio).text);
}

/* Sentences on the best layout, one on each line. `context` is its search. */
static void print_best_in_words(FILE *out, const void *context)
{
    static const char *const reasons[] = {
        [MODEL_EVIDENCE_SPECIFICATION] =
            "from data sheets, with no serving run on this accelerator",
        [MODEL_EVIDENCE_EXTRAPOLATED] =
            "its size, pools, model or hardware go beyond what was timed",
        [MODEL_EVIDENCE_MEASURED] = "runs of this size were timed on this accelerator",
    };
    const search *found = context;
    served best = served_at(found, 0);
    const model_serving *serving = &best.serving;
    print_miss(out, found, &best.service, serving);
    fprintf(out, "TPOT of the first layout: %s to %s (80%% interval), %s: %s.\n",
            time_text(serving->low_tpot_s).text, time_text(serving->high_tpot_s).text,
            model_word(MODEL_WORDS_EVIDENCE, serving->evidence), reasons[serving->evidence]);
    fprintf(out, "Memory of a GPU: weights %s, buffers %s, KV cache %s at %s a request.\n",
            bytes_text(serving->weights_bytes).text, bytes_text(serving->buffers_bytes).text,
            bytes_text(serving->cache_bytes).text, bytes_text(serving->request_bytes).text);
    if (serving->fits && serving->running < 0.9 * serving->concurrency)
        fprintf(out, "Only %.0f requests decode at once; the others wait for %s.\n",
                serving->running,
                serving->running >= serving->max_requests ? "room in the cache" : "prefill");
    if (best.layout.prefill_replicas)
        print_pools(out, &best);
    if (serving->broken_rule)
        fprintf(out, "Note: %s would refuse this layout: %s.\n",
                model_word(MODEL_WORDS_ENGINE, best.service.engine), serving->broken_rule);
}

static void print_commands(FILE *out, const search *found)
{
    const char *prefill = json_text_at(found->best, "prefill_command");
    if (*prefill)
        print_command(out, "Each prefill replica of the first layout", "", prefill);
    print_command(out, *prefill ? "Each decode replica" : "Each replica of the first layout", "",
                  json_text_at(found->best, "command"));
}

/* Says what --measured has done, by timing the best layout without it. */
static void print_corrections(FILE *out, const ranking *self, const search *found)
{
    served best = served_at(found, 0);
    model_serving plain = MODEL_SERVING_INIT;
    best.service.measured = NULL;
    best.service.concurrency = best.serving.concurrency;
    if (self->measured && model_serving_predict(found->on.system, self->model, &best.service,
                                                &best.layout, &plain, NULL) == MODEL_OK)
        print_remark(
            out,
            "The measured runs change the first layout's TTFT by %+.0f%% and its TPOT by %+.0f%%.",
            100 * (best.serving.ttft_s / plain.ttft_s - 1),
            100 * (best.serving.tpot_s / plain.tpot_s - 1));
}

void print_serve_tables(const ranking *self)
{
    model_service service = served_at(self->searches, 0).service;
    print_heading(self, lasting_text(", on %s: %s in and %d out, with %s, %s weights and %s cache",
                                     count_text(service.gpus, "GPU").text,
                                     count_text(service.input_tokens, "token").text,
                                     service.output_tokens,
                                     model_word(MODEL_WORDS_ENGINE, service.engine),
                                     model_word(MODEL_WORDS_WEIGHTS, service.weights),
                                     model_word(MODEL_WORDS_KV_CACHE, service.kv_cache)));
    for (const search *found = self->searches; found < self->searches + self->count; found++) {
        print_layouts(self, found,
                      service.concurrency
                          ? "Layouts"
                          : "Layouts, each at the highest load that fits and meets the targets",
                      table);
        print_corrections(stdout, self, found);
        putchar('\n');
        print_best_in_words(stdout, found);
        print_collectives("Collectives of the first layout, in a decode step",
                          json_object_get(found->best, "collectives"));
        print_collectives("And in a step that prefills",
                          json_object_get(found->best, "prefill_collectives"));
        print_commands(stdout, found);
    }
    if (self->count > 1)
        print_layouts(self, NULL, "Side by side, each with its best layout", table);
}

/* Doubles the load until the cache is full, and marks the load that was ranked. */
static void trace_curve(const ranking *self, const search *found, const served *one,
                        line_series *curve)
{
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
            lasting_text("%d requests, TTFT %s, TPOT %s", serving.concurrency,
                         time_text(serving.ttft_s).text, time_text(serving.tpot_s).text);
        curve->points[curve->count++] =
            (line_point){1 / serving.tpot_s, serving.tokens_per_s_per_gpu, tooltip,
                         service.concurrency == ranked};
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

/* Draws the best layouts of one system or, if `only` is NULL, the best of each. */
static void draw_charts(FILE *out, const ranking *self, const search *only)
{
    static const char *const parts[] = {"decode", "prefill of others", "TP", "EP", "PP", NULL};
    size_t count = only ? (size_t)fmin((double)only->shown, SERIES_COLOURS) : self->count;
    line_series curves[MAX_CASES] = {0};
    bar bars[MAX_CASES];
    for (size_t i = 0; i < count; i++) {
        const search *found = only ? only : &self->searches[i];
        served one = served_at(found, only ? i : 0);
        const char *layout = deployment_text(&one.layout);
        curves[i].name = only ? layout : lasting_text("%s: %s", found->on.label, layout);
        trace_curve(self, found, &one, &curves[i]);
        bars[i] = bar_of(&one.serving, curves[i].name);
    }
    line_chart_draw(out, "Speed for each user: output tokens/s",
                    "Throughput for each GPU: output tokens/s", curves, count);
    html_element(out, "aside", "The load doubles from dot to dot. A large dot is the load below.");
    bar_chart_draw(out, "The time of an output token, in parts", parts, bars, count);
}

void print_serve_page(FILE *out, const void *context)
{
    const ranking *self = context;
    print_model_notes(out, self);
    if (self->count > 1) {
        html_element(out, "h2", "Side by side, each with its best layout");
        draw_charts(out, self, NULL);
    }
    for (const search *at = self->searches; at < self->searches + self->count; at++) {
        html_element(out, "h2", "Layouts on %s", at->on.label);
        draw_charts(out, self, at);
        page_paragraphs(out, print_best_in_words, at);
        print_corrections(out, self, at);
        print_commands(out, at);
    }
}
