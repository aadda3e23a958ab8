#include "measure/timings/measurement_columns.h"

#include "measure/csv/csv_writer.h"
#include "measure/support/allocate.h"
#include "measure/support/words.h"

#include <math.h>

/* clang-format off */
#define AT(member)         offsetof(measurement, member)
#define ONE_OF(list, count) .kind = INPUT_WORD, .maximum = (count) - 1, .words = (list)
static const input_field own_fields[] = { /* in the order of their COLUMN_ values */
    {"run", AT(run), .kind = INPUT_TEXT},
    {"system", AT(system), .kind = INPUT_TEXT},
    {"time_us", AT(time_s), .kind = INPUT_RATIO, .unit_s = 1e-6},
    {"layer", AT(layer), ONE_OF(layer_words, LAYER_COUNT)},
    {"mode", AT(mode), ONE_OF(mode_words, MODE_COUNT)},
    {"memory", AT(memory), ONE_OF(memory_words, MEMORY_COUNT)},
    {"spread", AT(spread), .kind = INPUT_RATIO},
    {0},
};
/* clang-format on */

static const measurement unstated = MEASUREMENT_INIT;

const record_format measurement_format = {.parts = {{query_fields, AT(query)}, {own_fields, 0}},
                                          .defaults = &unstated,
                                          .record_bytes = sizeof unstated,
                                          .replaceable = &query_fields[QUERY_FIELD_BYTES],
                                          .stand_in = &query_fields[QUERY_FIELD_TOKENS]};

const input_field *column_field(int column)
{
    return column < COLUMN_RUN ? &query_fields[column] : &own_fields[column - COLUMN_RUN];
}

const char *column_name(int column)
{
    return column_field(column)->name;
}

int column_find(const char *heading)
{
    for (int column = 0; column < COLUMN_COUNT; column++)
        if (same_word(heading, column_name(column)))
            return column;
    return COLUMN_UNKNOWN;
}

/* Ten significant digits. snprintf() would take a third of an import's time. */
static void format_time(double time_us, char buffer[FIELD_TEXT_BYTES])
{
    if (!(time_us >= 1e-3 && time_us < 1e10)) {
        snprintf(buffer, FIELD_TEXT_BYTES, "%.10g", time_us);
        return;
    }
    int decimals = 0;
    double scale = 1;
    for (; time_us * scale < 1e9; decimals++)
        scale *= 10;
    format_fixed((uint64_t)llround(time_us * scale), decimals, buffer);
}

const char *column_format(int column, const measurement *row, char buffer[FIELD_TEXT_BYTES])
{
    switch (column) {
    case COLUMN_RUN:
        return row->run;
    case COLUMN_SYSTEM:
        return row->system;
    case COLUMN_TIME:
        format_time(row->time_s * 1e6, buffer);
        return buffer;
    case COLUMN_LAYER:
        return layer_words[row->layer];
    case COLUMN_MODE:
        return row->mode == MODE_SINGLE ? "" : mode_words[row->mode];
    case COLUMN_MEMORY:
        return memory_words[row->memory];
    case COLUMN_SPREAD:
        if (row->spread == 0)
            return "";
        snprintf(buffer, FIELD_TEXT_BYTES, "%.4g", row->spread);
        return buffer;
    default:
        return field_format(&query_fields[column], &row->query, buffer);
    }
}

/* The column at a position in the output: first those listed here, then other query fields. */
static int column_written_at(int position)
{
    static const int leading[] = {COLUMN_RUN,        COLUMN_SYSTEM,     QUERY_FIELD_OP,
                                  QUERY_FIELD_RANKS, QUERY_FIELD_NODES, QUERY_FIELD_ALGORITHM,
                                  QUERY_FIELD_BYTES, COLUMN_TIME,       COLUMN_LAYER,
                                  COLUMN_MODE,       COLUMN_MEMORY,     COLUMN_SPREAD};
    int count = (int)COUNT_OF(leading);
    return position < count ? leading[position] : QUERY_FIELD_ALGORITHM + 1 + position - count;
}

void measurements_write_header(FILE *out)
{
    for (int i = 0; i < COLUMN_COUNT; i++)
        csv_write_cell(out, (size_t)i, column_name(column_written_at(i)));
    putc('\n', out);
}

void measurement_write(FILE *out, const measurement *row)
{
    char buffer[FIELD_TEXT_BYTES];
    for (int i = 0; i < COLUMN_COUNT; i++)
        csv_write_cell(out, (size_t)i, column_format(column_written_at(i), row, buffer));
    putc('\n', out);
}
