#include "serve_output.h"

#include "measure/support/allocate.h"

static json_t *table_row(const system_serving *found, size_t index, bool marks_ties)
{
    served one = served_at(found, index);
    const model_serving *serving = &one.serving;
    json_t *row = deployment_row(found, index);
    json_put_formatted(row, "place", "%zu%s", index + 1, marks_ties && serving->tied ? "=" : "");
    json_put_text(row, "layout", deployment_text(&one.layout).message);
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

static bool is_filled(const json_t *rows, const char *key)
{
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *cell = json_object_get(json_array_get(rows, i), key);
        if (json_is_string(cell) || json_number_value(cell) > 0)
            return true;
    }
    return false;
}

/* Leaves out the columns that no row fills, and releases the rows. */
static void print_deployments(const char *title, table_column first, json_t *rows)
{
    static const table_column all[] = {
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
    table_column columns[1 + COUNT_OF(all)] = {first};
    size_t count = 1;
    for (size_t i = 0; i < COUNT_OF(all); i++)
        if (is_filled(rows, all[i].key))
            columns[count++] = all[i];
    print_section(title, columns, count, rows);
}

static void print_miss(FILE *out, const system_serving *found, const model_serving *best)
{
    const model_service *service = &found->service;
    bool is_alone = model_serving_plan_searched(found->plan) == 1;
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

void print_best_in_words(FILE *out, const void *context)
{
    static const char *const reasons[] = {
        [MODEL_EVIDENCE_SPECIFICATION] =
            "from data sheets, with no serving run on this accelerator",
        [MODEL_EVIDENCE_EXTRAPOLATED] =
            "its size, pools, model or hardware go beyond what was timed",
        [MODEL_EVIDENCE_MEASURED] = "runs of this size were timed on this accelerator",
    };
    const system_serving *found = context;
    served best = served_at(found, 0);
    const model_serving *serving = &best.serving;
    print_miss(out, found, serving);
    fprintf(out, "TPOT of the first: %s to %s (80%%), %s: %s.\n",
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
                model_word(MODEL_WORDS_ENGINE, found->service.engine), serving->broken_rule);
}

static void print_system(const system_serving *found, bool explains)
{
    print_text("\n", found->label, ": ");
    printf("%s searched\n",
           count_text((double)model_serving_plan_searched(found->plan), "layout").text);
    bool has_ties = served_at(found, 1).serving.tied;
    json_t *rows = json_array();
    for (size_t i = 0; i < found->shown; i++)
        json_array_append_new(rows, table_row(found, i, has_ties));
    print_deployments(found->service.concurrency
                          ? "Layouts"
                          : "Layouts, each at the most load that fits and meets the targets",
                      (table_column){"place", "", STYLE_TEXT}, rows);
    if (has_ties)
        puts("  = These tie for first: they are within the model's error.");
    putchar('\n');
    print_best_in_words(stdout, found);
    if (explains) {
        print_collectives("Collectives of the first layout, in a decode step",
                          phase_rows(found, 0, MODEL_PHASE_DECODE));
        print_collectives("And in a step that prefills", phase_rows(found, 0, MODEL_PHASE_PREFILL));
    }
    json_t *best = deployment_row(found, 0);
    bool is_separate = *json_text_at(best, "prefill_command");
    if (is_separate)
        print_flags("Each prefill replica of the first layout",
                    json_text_at(best, "prefill_command"));
    print_flags(is_separate ? "Each decode replica" : "Each replica of the first layout",
                json_text_at(best, "command"));
    json_decref(best);
}

void print_serve_tables(const serve_result *result, bool explains)
{
    const model_service *service = &result->systems[0].service;
    print_model(result->model);
    printf(", on %s: %s in and %d out, with %s, %s weights and %s cache\n",
           count_text(service->gpus, "GPU").text, count_text(service->input_tokens, "token").text,
           service->output_tokens, model_word(MODEL_WORDS_ENGINE, service->engine),
           model_word(MODEL_WORDS_WEIGHTS, service->weights),
           model_word(MODEL_WORDS_KV_CACHE, service->kv_cache));
    print_model_notes(result->model);
    for (size_t i = 0; i < result->system_count; i++)
        print_system(&result->systems[i], explains);
    if (result->system_count == 1)
        return;
    json_t *rows = json_array();
    for (size_t i = 0; i < result->system_count; i++)
        json_array_append_new(rows, table_row(&result->systems[i], 0, false));
    print_deployments("Side by side, each with its best layout",
                      (table_column){"system", "system", STYLE_TEXT}, rows);
}
