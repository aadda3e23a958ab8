#include "fit/held_out.h"

#include "measure/support/allocate.h"

#include <stdlib.h>

const char *const width_keys[WIDTH_COUNT] = {[WIDTH_LATENCY] = "interval.latency",
                                             [WIDTH_TRANSFER] = "interval.transfer",
                                             [WIDTH_NETWORK] = "interval.network",
                                             [WIDTH_LOW] = "interval.low",
                                             [WIDTH_NETWORK_LOW] = "interval.network_low",
                                             [WIDTH_REACH] = "interval.reach",
                                             [WIDTH_EXTRAPOLATED] = "interval.extrapolated",
                                             [WIDTH_SPECIFICATION] = "interval.specification"};

static void append(held_out_list *list, held_out added)
{
    list->items = grow(list->items, list->count, sizeof *list->items);
    list->items[list->count++] = added;
}

void held_out_add(held_out_list *list, const model_system *system, const evidence_record *evidence,
                  sample_span samples)
{
    if (samples.count == 0)
        return;
    evidence_record own = evidence ? (evidence_record){0} : evidence_record_of(system, samples);
    model_system *restated = system_with_evidence(system, samples.items->timing.query.kernel,
                                                  evidence ? evidence : &own);
    free(own.timings);
    for (const sample *item = samples.items; item < samples.items + samples.count; item++)
        append(list, (held_out){item->timing, sample_time_s(system, item), restated});
}

held_out_list held_out_of_kernel(const held_out_list *list, model_kernel kernel)
{
    held_out_list part = {0};
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i].timing.query.kernel == kernel)
            append(&part, list->items[i]);
    return part;
}

void held_out_move(held_out_list *to, held_out_list *from)
{
    for (size_t i = 0; i < from->count; i++)
        append(to, from->items[i]);
    free(from->items);
    *from = (held_out_list){0};
}

static bool starts_a_system(const held_out_list *list, size_t index)
{
    return index == 0 || list->items[index].system != list->items[index - 1].system;
}

void held_out_clear(held_out_list *list)
{
    for (size_t i = list->count; i-- > 0;)
        if (starts_a_system(list, i))
            model_system_close(list->items[i].system);
    free(list->items);
    *list = (held_out_list){0};
}

static model_system *with_widths(const held_out *item, interval_widths widths)
{
    model_override overrides[WIDTH_COUNT];
    parameter_name names[WIDTH_COUNT];
    size_t count = 0;
    for (int width = 0; width < WIDTH_COUNT; width++) {
        names[width] = kernel_parameter_name(item->timing.query.kernel, width_keys[width]);
        if (widths.of[width] > 0)
            overrides[count++] = (model_override){names[width].text, NULL, widths.of[width]};
    }
    return system_must_derive(item->system, overrides, count);
}

model_prediction *held_out_predict(const held_out_list *list, interval_widths widths)
{
    model_prediction *predictions = allocate(list->count, sizeof *predictions);
    model_system *system = NULL;
    for (size_t i = 0; i < list->count; i++) {
        const held_out *item = &list->items[i];
        if (starts_a_system(list, i)) {
            model_system_close(system);
            system = with_widths(item, widths);
        }
        model_prediction *predicted = &predictions[i];
        *predicted = sample_prediction(system, &(sample){.timing = item->timing});
        /* A link's timing is not always of one whole call. */
        predicted->low_s *= item->time_s / predicted->time_s;
        predicted->high_s *= item->time_s / predicted->time_s;
        predicted->time_s = item->time_s;
    }
    model_system_close(system);
    return predictions;
}

score *held_out_score(const held_out_list *list, interval_widths widths)
{
    score *scores = score_create();
    model_prediction *predictions = held_out_predict(list, widths);
    for (size_t i = 0; i < list->count; i++)
        score_add(scores, &list->items[i].timing, &predictions[i]);
    free(predictions);
    return scores;
}
