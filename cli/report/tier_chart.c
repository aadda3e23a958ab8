
#include "measure/support/units.h"
#include "report/bar_chart.h"

static bar tier_bar(const model_system *system, const model_prediction *prediction, int index)
{
    model_tier tier = MODEL_TIER_INIT;
    model_link link = MODEL_LINK_INIT;
    model_system_tier(system, index, &tier, &link);
    bar self = {.note = "not used",
                .parts_s = {prediction->tier_busy_s[index]},
                .is_marked = index == prediction->limiting_tier};
    snprintf(self.label, sizeof self.label, tier.accelerators > 0 ? "%s: %s of %d" : "%s: %s",
             tier.name, tier.topology, tier.accelerators);
    snprintf(self.detail, sizeof self.detail, "%s x %s, %s",
             number_text(tier.links_per_accelerator).text, link.name,
             rate_text(tier.links_per_accelerator * link.line_rate_bytes_per_s).text);
    if (prediction->tier_bytes[index] > 0)
        snprintf(self.note, sizeof self.note, "%s%s a rank", self.is_marked ? "the limit: " : "",
                 bytes_text(prediction->tier_bytes[index]).text);
    return self;
}

void tier_chart_draw(FILE *out, const model_system *system, const model_prediction *prediction)
{
    bar bars[MODEL_MAX_TIERS];
    int count = model_system_tier_count(system);
    for (int i = 0; i < count; i++)
        bars[i] = tier_bar(system, prediction, i);
    bar_chart_draw(out, "How long each tier is busy", (const char *[]){"busy for"}, 1, bars,
                   (size_t)count);
}
