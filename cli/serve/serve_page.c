#include "serve_output.h"

#include "measure/support/allocate.h"
#include "report/bar_chart.h"
#include "report/line_chart.h"
#include "report/page.h"
#include "report/svg.h"

#include <math.h>
#include <stdlib.h>

static void add_point(line_series *curve, const model_serving *serving, bool is_marked)
{
    line_point *point = &curve->points[curve->count++];
    *point = (line_point){1 / serving->tpot_s, serving->tokens_per_s_per_gpu, "", is_marked};
    snprintf(point->tooltip, sizeof point->tooltip, "%d requests, TTFT %s, TPOT %s",
             serving->concurrency, time_text(serving->ttft_s).text,
             time_text(serving->tpot_s).text);
}

/* Doubles the load until the cache is full, and marks the load that was ranked. */
static void trace_curve(const serve_result *result, const system_serving *found, const served *one,
                        line_series *curve)
{
    model_service service = found->service;
    int ranked = one->serving.concurrency;
    int most = one->serving.max_requests > ranked ? one->serving.max_requests : ranked;
    for (int last = 0; last < most; last = service.concurrency) {
        int next = last ? (int)fmin(2.0 * last, most) : 1;
        service.concurrency = last < ranked && ranked < next ? ranked : next;
        model_serving serving = MODEL_SERVING_INIT;
        if (model_serving_predict(found->system, result->model, &service, &one->layout, &serving,
                                  NULL) == MODEL_OK)
            add_point(curve, &serving, service.concurrency == ranked);
    }
}

static bar bar_of(const model_serving *serving)
{
    const double *traffic_s = serving->traffic_s;
    bar self = {.parts_s = {serving->decode_s, serving->interruption_s,
                            traffic_s[MODEL_DIMENSION_TP], traffic_s[MODEL_DIMENSION_EP],
                            traffic_s[MODEL_DIMENSION_PP]},
                .is_marked = !serving->fits || serving->target_miss > 0};
    snprintf(self.note, sizeof self.note, "%s, %s tokens/s a GPU%s",
             time_text(serving->tpot_s).text, number_text(serving->tokens_per_s_per_gpu).text,
             !serving->fits   ? "; too large"
             : self.is_marked ? "; too slow"
                              : "");
    snprintf(self.detail, sizeof self.detail, "%s",
             count_text(serving->concurrency, "request").text);
    return self;
}

/* Draws the best deployments of one system or, if `only` is NULL, the best of each. */
static void print_charts(FILE *out, const serve_result *result, const system_serving *only)
{
    static const char *const parts[] = {"decode", "prefill of others", "TP", "EP", "PP"};
    size_t count = !only                          ? result->system_count
                   : only->shown < SERIES_COLOURS ? only->shown
                                                  : SERIES_COLOURS;
    line_series *curves = allocate(count, sizeof *curves);
    bar *bars = allocate(count, sizeof *bars);
    for (size_t i = 0; i < count; i++) {
        const system_serving *found = only ? only : &result->systems[i];
        served one = served_at(found, only ? i : 0);
        snprintf(curves[i].name, sizeof curves[i].name, "%.150s%s%.100s", only ? "" : found->label,
                 only ? "" : ": ", deployment_text(&one.layout).message);
        trace_curve(result, found, &one, &curves[i]);
        bars[i] = bar_of(&one.serving);
        snprintf(bars[i].label, sizeof bars[i].label, "%s", curves[i].name);
    }
    line_chart_draw(out, "Speed for each user: output tokens/s",
                    "Throughput for each GPU: output tokens/s", curves, count);
    html_element(out, "aside", "The load doubles from dot to dot. A large dot is the load below.");
    bar_chart_draw(out, "The time of an output token, in parts", parts, COUNT_OF(parts), bars,
                   count);
    free(curves);
    free(bars);
}

static void print_body(FILE *out, const void *context)
{
    const serve_result *result = context;
    for (size_t i = 0; model_transformer_note(result->model, i); i++)
        html_element(out, "aside", "Note: %s", model_transformer_note(result->model, i));
    if (result->system_count > 1) {
        html_element(out, "h2", "Side by side, each with its best layout");
        print_charts(out, result, NULL);
    }
    for (size_t i = 0; i < result->system_count; i++) {
        const system_serving *found = &result->systems[i];
        html_element(out, "h2", "Layouts on %s", found->label);
        print_charts(out, result, found);
        page_paragraphs(out, print_best_in_words, found);
        html_element(out, "h3", "Each replica of the first layout");
        json_t *best = deployment_row(found, 0);
        if (*json_text_at(best, "prefill_command"))
            page_command(out, json_text_at(best, "prefill_command"));
        page_command(out, json_text_at(best, "command"));
        json_decref(best);
    }
}

bool serve_page_write(const char *path, const serve_result *result, model_error *error)
{
    model_shape shape = MODEL_SHAPE_INIT;
    model_transformer_shape(result->model, &shape);
    const model_service *service = &result->systems[0].service;
    char title[256];
    snprintf(title, sizeof title, "Serving %.100s on %s, %d tokens in and %d out", shape.model_type,
             count_text(service->gpus, "GPU").text, service->input_tokens, service->output_tokens);
    return page_write(path, title, print_body, result, error);
}
