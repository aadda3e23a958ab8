#include "measure/check/check.h"

#include "measure/support/allocate.h"
#include "measure/support/units.h"

#include <math.h>

/* The usual build is mentioned if it would differ by this factor from the one that fits. */
static const double MIN_MENTIONED_FACTOR = 1.15;

static bool open_system(const check_request *request, check_result *result, model_error *error)
{
    override_list overrides = {request->overrides, request->override_count};
    if (!request->system)
        return system_find(&result->files, overrides, &result->against, error);
    return model_system_derive(request->system, overrides.items, overrides.count,
                               &result->against.system, error) == MODEL_OK ||
           error_prefix(error, "--set on %s: ", model_system_name(request->system));
}

/* Ends the headline with the build that the timings fit, and what the usual one would give. */
static void print_build(const verdict *judged, const found_system *against, FILE *out)
{
    if (!against->chosen.label[0] || judged->health == HEALTH_UNKNOWN)
        return;
    fprintf(out, judged->health == HEALTH_HEALTHY ? " That is normal for %s" : " That assumes %s",
            against->chosen.label);
    const curve_verdict *curve = verdict_main_curve(judged);
    const sample *last = curve->last;
    double usual_bytes_per_s = sample_bus_bytes(last) / sample_time_s(against->usual_system, last);
    double here_bytes_per_s = fmax(curve->expected_bytes_per_s, sample_bus_bytes_per_s(last));
    if (!sample_is_link(last) && !against->guesses_gpu &&
        usual_bytes_per_s > MIN_MENTIONED_FACTOR * here_bytes_per_s)
        fprintf(out, "; on %s expect %s",
                against->usual.label[0] ? against->usual.label : against->usual.preset,
                rate_text(usual_bytes_per_s).text);
    fputc('.', out);
}

static void write_headline(check_result *result)
{
    FILE *out = must_have(fmemopen(result->headline, sizeof result->headline - 1, "w"));
    const found_system *against = &result->against;
    verdict *judged = &result->judged;
    preset node = preset_of(against->system);
    /* Any GPU that is slow enough looks like a healthy card. */
    if (against->guesses_gpu && node.has_cards && judged->health == HEALTH_HEALTHY) {
        judged->health = HEALTH_UNKNOWN;
        fputs("too little data to say. No file names the GPU, and these timings are normal for "
              "cards on PCIe but degraded for any with NVLink; name a system.",
              out);
    } else {
        verdict_print_sentence(judged, out);
        print_build(judged, against, out);
    }
    if (against->guesses_gpu && judged->health != HEALTH_UNKNOWN)
        fprintf(out, " No file names the GPU, so this holds only if it is %s.", node.accelerator);
    fclose(out);
}

bool check_files(const check_request *request, check_result *result, model_error *error)
{
    *result = (check_result){0};
    sample_list *timings = &result->files.timings;
    if (!report_read(&result->files, request->paths, request->path_count, request->hints, error) ||
        !sample_list_keep_run(timings, request->run, error) || !open_system(request, result, error))
        return false;
    const model_system *system = result->against.system;
    expect_what_was_set(system, (sample_span){timings->items, timings->count},
                        &result->against.found);
    if (!sample_set_select(&result->usable, system, timings, error))
        return false;
    result->judged = diagnose(system, result->usable, true);
    add_stated_faults(&result->judged, system);
    write_headline(result);
    return true;
}

check_result check_timings(const model_system *system, sample_set usable)
{
    check_result result = {.against.system = system_must_derive(system, NULL, 0),
                           .judged = diagnose(system, usable, true),
                           .usable = usable};
    write_headline(&result);
    return result;
}

void check_result_free(check_result *result)
{
    found_system_free(&result->against);
    verdict_free(&result->judged);
    report_clear(&result->files);
}

static void add_curve_row(json_t *rows, const curve_verdict *curve)
{
    static const char *const keys[RANGE_COUNT] = {[RANGE_LATENCY] = "small_slowdown",
                                                  [RANGE_TRANSFER] = "large_slowdown",
                                                  [RANGE_TOP] = "top_slowdown",
                                                  [RANGE_WHOLE] = "slowdown"};
    const sample *last = curve->last;
    json_t *row = json_add_row(rows);
    json_put_text(row, "run", curve->is_pooled ? NULL : last->timing.run);
    json_put_text(row, "curve", curve_verdict_label(curve).text);
    json_put_integer(row, "timings", (json_int_t)curve->samples.count);
    for (int which = 0; which < RANGE_COUNT; which++)
        json_put_number(row, keys[which], curve->slowdowns[which]);
    if (!curve->is_pooled) {
        json_put_integer(row, "line", curve->samples.items->timing.line);
        json_put_integer(row, "largest_bytes", last->timing.query.bytes);
        json_put_number(row, "bus_bandwidth_bytes_per_s", sample_bus_bytes_per_s(last));
        json_put_number(row, "expected_bus_bandwidth_bytes_per_s", curve->expected_bytes_per_s);
    }
    json_put_text(row, "verdict",
                  curve->health == HEALTH_HEALTHY && curve->is_slow ? "slow"
                                                                    : health_words[curve->health]);
}

json_t *curve_rows(const verdict *judged)
{
    json_t *rows = json_array();
    for (size_t i = 0; i < judged->curve_count; i++)
        add_curve_row(rows, &judged->curves[i]);
    return rows;
}

json_t *cause_rows(const verdict *judged)
{
    json_t *rows = json_array();
    for (const cause *item = judged->causes; item < judged->causes + judged->cause_count; item++) {
        json_t *row = json_add_row(rows);
        json_put_text(row, "cause", item->what->key);
        json_put_text(row, "title", item->what->title);
        json_put_text(row, "detail", item->detail);
        json_put_number(row, "error_left_fraction", expm1(item->residual));
        json_put_text(row, "look_at", item->what->look_at);
    }
    return rows;
}

static json_t *text_array(const name_list *texts)
{
    json_t *array = json_array();
    for (size_t i = 0; i < texts->count; i++)
        json_array_append_new(array, json_text(texts->names[i]));
    return array;
}

json_t *check_json(const check_result *result)
{
    const verdict *judged = &result->judged;
    json_t *document = json_pack("{sssoso}", "verdict", health_words[judged->health], "causes",
                                 cause_rows(judged), "curves", curve_rows(judged));
    json_put_text(document, "headline", result->headline);
    json_put_text(document, "system", model_system_name(result->against.system));
    json_object_set_new(document, "found", text_array(&result->against.found));
    json_object_set_new(document, "assumed", text_array(&result->against.assumed));
    return document;
}
