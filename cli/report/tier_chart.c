#include "report/tier_chart.h"

#include "measure/support/units.h"
#include "report/bar_chart.h"

static void add_tier(json_t *bars, const model_system *system, const model_prediction *prediction,
                     int index)
{
    model_tier tier = MODEL_TIER_INIT;
    model_link link = MODEL_LINK_INIT;
    model_system_tier(system, index, &tier, &link);
    json_t *bar = json_add_row(bars);
    if (tier.accelerators > 0)
        json_put_formatted(bar, "label", "%s: %s of %d", tier.name, tier.topology,
                           tier.accelerators);
    else
        json_put_formatted(bar, "label", "%s: %s", tier.name, tier.topology);
    json_put_formatted(bar, "detail", "%s x %s, %s", number_text(tier.links_per_accelerator).text,
                       link.name,
                       rate_text(tier.links_per_accelerator * link.line_rate_bytes_per_s).text);
    json_put_number(bar, "busy_s", prediction->tier_busy_s[index]);
    bool is_limiting = index == prediction->limiting_tier;
    json_object_set_new(bar, "is_marked", json_boolean(is_limiting));
    if (prediction->tier_bytes[index] > 0)
        json_put_formatted(bar, "note", "%s%s a rank", is_limiting ? "the limit: " : "",
                           bytes_text(prediction->tier_bytes[index]).text);
    else
        json_put_text(bar, "note", "not used");
}

void tier_chart_draw(FILE *out, const model_system *system, const model_prediction *prediction)
{
    static const bar_part busy = {"busy_s", "busy for"};
    json_t *bars = json_array();
    for (int i = 0; i < model_system_tier_count(system); i++)
        add_tier(bars, system, prediction, i);
    bar_chart_draw(out, "How long each tier is busy", &busy, 1, bars);
    json_decref(bars);
}
