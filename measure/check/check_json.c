#include "measure/check/check_json.h"

#include <math.h>

static void add_curve_row(json_t *rows, const curve_verdict *curve)
{
    static const char *const keys[RANGE_COUNT] = {[RANGE_LATENCY] = "small_slowdown",
                                                  [RANGE_TRANSFER] = "large_slowdown",
                                                  [RANGE_TOP] = "top_slowdown",
                                                  [RANGE_WHOLE] = "slowdown"};
    const sample *last = &curve->samples.items[curve->samples.count - 1];
    const model_query *query = &last->timing.query;
    json_t *row = json_add_row(rows);
    json_put_text(row, "run", curve->is_pooled ? NULL : last->timing.run);
    json_put_text(row, "curve", curve_verdict_label(curve).text);
    json_put_integer(row, "timings", (json_int_t)curve->samples.count);
    for (int which = 0; which < RANGE_COUNT; which++)
        json_put_number(row, keys[which], curve->ranges[which].slowdown);
    if (!curve->is_pooled) {
        double bus_bytes = sample_bus_bytes(last);
        json_put_integer(row, "line", curve->samples.items->timing.line);
        json_put_integer(row, "largest_bytes", query->bytes);
        json_put_number(row, "bus_bandwidth_bytes_per_s", bus_bytes / last->timing.time_s);
        json_put_number(row, "expected_bus_bandwidth_bytes_per_s",
                        bus_bytes / curve->last_expected_s);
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

json_t *cause_rows(const diagnosis *result)
{
    json_t *rows = json_array();
    for (const cause *item = result->causes; item < result->causes + result->cause_count; item++) {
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
    const diagnosis *diagnosed = &result->diagnosed;
    json_t *document =
        json_pack("{sssoso}", "verdict", health_words[diagnosed->judged.health], "causes",
                  cause_rows(diagnosed), "curves", curve_rows(&diagnosed->judged));
    json_put_text(document, "headline", result->headline);
    json_put_text(document, "system", model_system_name(result->system));
    json_object_set_new(document, "found", text_array(&result->found));
    json_object_set_new(document, "assumed", text_array(&result->assumed));
    return document;
}
