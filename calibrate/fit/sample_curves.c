#include "fit/sample_curves.h"

/* A link's timing is not always of one whole call, so its interval is scaled with its time. */
static size_point point_of(const model_system *system, const sample *item)
{
    model_prediction prediction = sample_prediction(system, item);
    double scale = sample_time_s(system, item) / prediction.time_s;
    size_point point = size_point_of(item->timing.query.bytes, &prediction);
    point.predicted_s *= scale;
    point.low_s *= scale;
    point.high_s *= scale;
    return point;
}

static void add_samples(curve_set *curves, const model_system *system, const model_system *earlier,
                        sample_span samples)
{
    for (const sample *item = samples.items; item < samples.items + samples.count; item++) {
        size_point point = point_of(system, item);
        point.uncalibrated_s = earlier ? sample_time_s(earlier, item) : 0;
        curve_set_add(curves, &item->timing, point);
    }
}

curve_set sample_curves(const model_system *system, const model_system *earlier, sample_set timings)
{
    curve_set curves = {0};
    add_samples(&curves, system, earlier, timings.collectives);
    model_system *bare = system_without_software(system);
    model_system *earlier_bare = earlier ? system_without_software(earlier) : NULL;
    add_samples(&curves, bare, earlier_bare, timings.links);
    model_system_close(bare);
    model_system_close(earlier_bare);
    curve_set_sort(&curves);
    return curves;
}
