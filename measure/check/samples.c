#include "measure/check/samples.h"

#include "lib/fields.h"
#include "measure/support/allocate.h"
#include "models/collective/operation.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A size is large enough to test the bandwidth if it should attain this share of the peak. */
static const double MIN_SHARE_OF_PEAK = 0.6;

/* So is this much for each rank. A correction fades beyond the sizes that were measured, so a slow
 * cluster's calibration may have a peak that none of them comes near. */
static const int64_t AMPLE_BYTES_PER_RANK = 64 << 20;

void sample_list_add(sample_list *list, const measurement *timing)
{
    list->items = grow(list->items, list->count, sizeof *list->items);
    sample *added = &list->items[list->count++];
    *added = (sample){.timing = *timing, .weight = 1, .link_scale = 1, .order = list->count};
    model_query *query = &added->timing.query;
    if (query->bytes) /* so that the sizes of a curve differ in `bytes` alone */
        query->tokens = 0;
    if (!query->kernel && routes_tokens(query->op) && query->bytes) {
        query->op = library_op(query->op); /* it shows what the library's all-to-all costs */
        query->hidden = query->experts = query->top_k = query->max_nodes = 0;
    }
    added->timing.run = name_list_keep(&list->texts, timing->run[0] ? timing->run : timing->file);
    added->timing.system = name_list_keep(&list->texts, timing->system);
    added->timing.file = name_list_keep(&list->texts, timing->file);
}

void sample_list_clear(sample_list *list)
{
    free(list->items);
    name_list_clear(&list->texts);
    *list = (sample_list){0};
}

bool sample_list_visit(const measurement *row, void *list, model_error *error)
{
    (void)error;
    sample_list_add(list, row);
    return true;
}

bool sample_list_read(sample_list *list, char *const *paths, size_t count, import_hints hints,
                      model_error *error)
{
    return import_measurements(paths, count, hints, sample_list_visit, list, error);
}

sample_span samples_copy(sample_span samples)
{
    sample_span copy = {allocate(samples.count + 1, sizeof(sample)), samples.count};
    memcpy(copy.items, samples.items, samples.count * sizeof(sample));
    return copy;
}

void samples_thin(sample_span *samples, size_t max_count)
{
    for (size_t i = 0; samples->count > max_count && i < max_count; i++)
        samples->items[i] = samples->items[i * samples->count / max_count];
    samples->count = samples->count > max_count ? max_count : samples->count;
}

double sample_bus_bytes(const sample *item)
{
    const model_query *query = &item->timing.query;
    return (double)query->bytes * model_bus_factor(query->op, query->ranks);
}

bool sample_is_link(const sample *item)
{
    return layer_is_link(item->timing.layer);
}

bool sample_is_host_copy(const sample *item)
{
    measurement_memory memory = item->timing.memory;
    return item->timing.layer == LAYER_CUDA &&
           (memory == MEMORY_HOST_TO_DEVICE || memory == MEMORY_DEVICE_TO_HOST);
}

model_prediction sample_prediction(const model_system *system, const sample *item)
{
    model_prediction prediction = MODEL_PREDICTION_INIT;
    if (model_predict(system, &item->timing.query, &prediction) != MODEL_OK)
        prediction.time_s = prediction.transfer_s = NAN;
    return prediction;
}

double sample_time_s(const model_system *system, const sample *item)
{
    if (item->predict)
        return item->predict(system, item);
    model_prediction prediction = MODEL_PREDICTION_INIT;
    if (model_predict_without_interval(system, &item->timing.query, &prediction) != MODEL_OK)
        return NAN;
    if (!sample_is_link(item))
        return fmax(prediction.time_s, item->min_time_s);
    /* Messages in flight together hide each other's latency. */
    double latency_s = item->timing.mode == MODE_SINGLE ? prediction.latency_s : 0;
    return latency_s + prediction.transfer_s * item->link_scale;
}

bool sample_shows_bandwidth(const model_system *system, const sample *item)
{
    if (item->timing.query.bytes >= AMPLE_BYTES_PER_RANK * item->timing.query.ranks)
        return true;
    sample longest = *item;
    longest.timing.query.bytes = MODEL_MAX_BYTES;
    double at_peak_s = sample_time_s(system, &longest) * (double)item->timing.query.bytes /
                       (double)MODEL_MAX_BYTES;
    return at_peak_s >= MIN_SHARE_OF_PEAK * sample_time_s(system, item);
}

double sample_residual(const model_system *system, const sample *item)
{
    return log(item->timing.time_s / sample_time_s(system, item));
}

double samples_weighted_residual(const model_system *system, sample_span samples,
                                 double fast_weight)
{
    model_system *hardware_only = NULL;
    double sum = 0;
    for (const sample *item = samples.items; item < samples.items + samples.count; item++) {
        if (sample_is_link(item) && !hardware_only)
            hardware_only = system_without_software(system);
        double residual = sample_residual(sample_is_link(item) ? hardware_only : system, item);
        sum += residual < 0 ? -fast_weight * residual : residual;
    }
    model_system_close(hardware_only);
    return sum / (double)samples.count;
}

double samples_mean_residual(const model_system *system, sample_span samples)
{
    return samples_weighted_residual(system, samples, 1);
}

sample_span samples_of_fold(sample_span all, size_t fold, bool inside)
{
    sample_span part = {allocate(all.count + 1, sizeof(sample)), 0};
    for (size_t i = 0; i < all.count; i++)
        if ((all.items[i].fold == fold) == inside)
            part.items[part.count++] = all.items[i];
    return part;
}

sample_span samples_of_kernel(sample_span sorted, model_kernel kernel)
{
    while (sorted.count > 0 && sorted.items->timing.query.kernel < kernel)
        sorted = (sample_span){sorted.items + 1, sorted.count - 1};
    while (sorted.count > 0 && sorted.items[sorted.count - 1].timing.query.kernel > kernel)
        sorted.count--;
    return sorted;
}

/* Returns from a qsort() comparison if the two differ in that member. */
#define ORDER_BY(left, right, member)                                                              \
    if ((left)->member != (right)->member)                                                         \
    return (left)->member < (right)->member ? -1 : 1

/* Orders two queries by everything but their size. Defaults are zeros, so the plainest query of a
 * group comes first. The fields named here lead the order of the output. */
static int compare_queries(const model_query *left, const model_query *right)
{
    model_query resized = *left;
    resized.bytes = right->bytes;
    if (memcmp((const char *)&resized, (const char *)right, sizeof resized) == 0)
        return 0; /* as most are in a long log */
    ORDER_BY(left, right, kernel);
    ORDER_BY(left, right, op);
    ORDER_BY(left, right, nodes);
    ORDER_BY(left, right, ranks);
    int order = 0;
    for (const input_field *field = query_fields; order == 0 && field->name; field++)
        if (field != &query_fields[QUERY_FIELD_BYTES])
            order = memcmp((const char *)left + field->offset, (const char *)right + field->offset,
                           field->size_bytes);
    return order;
}

static int compare_curves(const sample *left, const sample *right)
{
    if (sample_is_link(left) != sample_is_link(right))
        return sample_is_link(left) ? 1 : -1;
    if (sample_is_link(left)) {
        ORDER_BY(left, right, timing.layer);
        ORDER_BY(left, right, timing.mode);
        ORDER_BY(left, right, timing.memory);
    }
    return compare_queries(&left->timing.query, &right->timing.query);
}

static int compare_runs(const sample *left, const sample *right)
{
    int order = compare_curves(left, right);
    return order != 0 ? order : strcmp(left->timing.run, right->timing.run);
}

static int by_input_order(const void *first, const void *second)
{
    const sample *left = first;
    const sample *right = second;
    int order = compare_runs(left, right);
    return order != 0 ? order : (left->order > right->order) - (left->order < right->order);
}

static int by_size(const void *first, const void *second)
{
    const sample *left = first;
    const sample *right = second;
    ORDER_BY(left, right, timing.query.bytes);
    ORDER_BY(left, right, order);
    return 0;
}

/* One log may repeat a sweep, as in a scan of pairs of nodes. A new sweep starts where the size
 * returns to the first size, or where the log shows another run. */
static void number_sweeps(sample_span in_order)
{
    const sample *first = in_order.items;
    for (sample *item = in_order.items; item < in_order.items + in_order.count; item++) {
        if (compare_runs(first, item) != 0)
            first = item;
        int64_t bytes = item->timing.query.bytes;
        bool starts_sweep =
            item != first &&
            (item->clues != item[-1].clues ||
             (bytes == first->timing.query.bytes && bytes != item[-1].timing.query.bytes));
        item->sweep = item == first ? 0 : item[-1].sweep + starts_sweep;
    }
}

void samples_sort_by_curve(sample_span samples)
{
    if (samples.count == 0)
        return;
    qsort(samples.items, samples.count, sizeof(sample), by_input_order);
    number_sweeps(samples);
    for (sample_span sweep = {0}; next_sweep(samples, &sweep);)
        qsort(sweep.items, sweep.count, sizeof(sample), by_size);
}

bool samples_share_curve(const sample *left, const sample *right)
{
    return compare_curves(left, right) == 0;
}

static bool samples_share_sweep(const sample *left, const sample *right)
{
    return compare_runs(left, right) == 0 && left->sweep == right->sweep;
}

static bool next_stretch(sample_span sorted, sample_span *part,
                         bool (*belong_together)(const sample *, const sample *))
{
    sample *first = part->items ? part->items + part->count : sorted.items;
    size_t left = sorted.count - (size_t)(first - sorted.items);
    *part = (sample_span){first, 0};
    while (part->count < left && belong_together(first, &first[part->count]))
        part->count++;
    return part->count > 0;
}

bool next_curve(sample_span sorted, sample_span *curve)
{
    return next_stretch(sorted, curve, samples_share_curve);
}

bool next_sweep(sample_span sorted, sample_span *sweep)
{
    return next_stretch(sorted, sweep, samples_share_sweep);
}

double sample_bus_bytes_per_s(const sample *item)
{
    return sample_bus_bytes(item) / item->timing.time_s;
}

const sample *curve_peak(sample_span curve)
{
    const double plateau_share = 0.85;
    const double outlier_factor = 1.25; /* over both of its neighbours */
    const sample *last = &curve.items[curve.count - 1];
    double highest = 0;
    for (const sample *item = curve.items; item <= last; item++)
        if (item == curve.items || item == last ||
            sample_bus_bytes_per_s(item) < outlier_factor * fmax(sample_bus_bytes_per_s(item - 1),
                                                                 sample_bus_bytes_per_s(item + 1)))
            highest = fmax(highest, sample_bus_bytes_per_s(item));
    while (last > curve.items && sample_bus_bytes_per_s(last) < plateau_share * highest)
        last--;
    return last;
}
