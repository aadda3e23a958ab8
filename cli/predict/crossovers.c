#include "crossovers.h"

#include "common/table.h"
#include "measure/timings/measurement.h"

#include <math.h>

static const int64_t MAX_SCANNED_BYTES = INT64_C(1) << 40;

typedef struct contest {
    const answer *rivals;
    size_t count;
    size_t stride;
    int64_t unit_bytes; /* sizes are counted in bytes, or in tokens */
} contest;

/* The kernel that runs in the quickest answer, so the library wins where the others fall back. */
static model_kernel winner_at(const contest *self, int64_t units)
{
    model_prediction best = {.time_s = INFINITY};
    for (size_t i = 0; i < self->count; i++) {
        model_prediction next = MODEL_PREDICTION_INIT;
        model_group_predict(self->rivals[i * self->stride].group, units * self->unit_bytes, &next);
        if (next.time_s < best.time_s)
            best = next;
    }
    return best.kernel;
}

/* The least size above `won` that another kernel wins, or `end`. Steps of an eighth find a size
 * that is lost, and bisection finds the first. */
static int64_t first_lost(const contest *self, int64_t won, int64_t end)
{
    model_kernel winner = winner_at(self, won);
    int64_t lost = won + 1;
    for (; lost < end && winner_at(self, lost) == winner; lost += lost / 8 + 1)
        won = lost;
    if (lost >= end)
        return end;
    while (lost - won > 1) {
        int64_t middle = won + (lost - won) / 2;
        *(winner_at(self, middle) == winner ? &won : &lost) = middle;
    }
    return lost;
}

json_t *crossover_rows(const answer *rivals, size_t count, size_t stride)
{
    double tokens_per_byte = query_tokens(&rivals->query, 1);
    contest self = {rivals, count, stride,
                    isnan(tokens_per_byte) ? 1 : llround(1 / tokens_per_byte)};
    json_t *rows = json_array();
    int64_t end = MAX_SCANNED_BYTES / self.unit_bytes + 2;
    for (int64_t units = 1; units < end; units = first_lost(&self, units, end)) {
        json_t *row = json_add_row(rows);
        json_put_text(row, "kernel", model_word(MODEL_WORDS_KERNEL, (int)winner_at(&self, units)));
        json_put_integer(row, "from_bytes", units * self.unit_bytes);
        json_put_text(row, "from", answer_size_text(rivals, units * self.unit_bytes).text);
    }
    return rows;
}
