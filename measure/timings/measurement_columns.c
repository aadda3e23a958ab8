#include "measure/timings/measurement_columns.h"

#include "measure/csv/csv_writer.h"
#include "measure/support/allocate.h"
#include "measure/support/errors.h"
#include "measure/support/words.h"

#include <ctype.h>
#include <jansson.h>
#include <math.h>
#include <string.h>
#include <strings.h>

const char *column_name(int column)
{
    static const char *const names[] = {
        [COLUMN_RUN] = "run",      [COLUMN_SYSTEM] = "system", [COLUMN_TIME] = "time_us",
        [COLUMN_LAYER] = "layer",  [COLUMN_MODE] = "mode",     [COLUMN_MEMORY] = "memory",
        [COLUMN_SPREAD] = "spread"};
    return column < QUERY_FIELD_COUNT ? query_fields[column].name : names[column];
}

int column_find(const char *heading)
{
    for (int column = 0; column < COLUMN_COUNT; column++)
        if (same_word(heading, column_name(column)))
            return column;
    return COLUMN_UNKNOWN;
}

static bool column_is_integer(int column)
{
    if (column < 0 || column >= QUERY_FIELD_COUNT)
        return false;
    input_kind kind = query_fields[column].kind;
    return kind == INPUT_COUNT || kind == INPUT_RANK || kind == INPUT_BYTES;
}

bool column_is_number(int column)
{
    if (column < 0 || column >= QUERY_FIELD_COUNT)
        return column == COLUMN_TIME || column == COLUMN_SPREAD;
    return column_is_integer(column) || query_fields[column].kind == INPUT_RATIO;
}

bool column_cell_is_empty(int column, const char *cell)
{
    static const char *const blanks[] = {"NA", "N/A", "#N/A", "NULL", "-"};
    if (column != COLUMN_RUN && column != COLUMN_SYSTEM)
        for (size_t i = 0; i < COUNT_OF(blanks); i++)
            if (toupper((unsigned char)cell[0]) == blanks[i][0] && strcasecmp(cell, blanks[i]) == 0)
                return true;
    return !cell[0];
}

static bool parse_name(const char *cell, const char **name, model_error *error)
{
    *name = cell;
    json_t *text = json_string(cell);
    bool is_utf8 = text != NULL;
    json_decref(text);
    return is_utf8 || error_set(error, "the text is not UTF-8; save the file as CSV UTF-8");
}

/* Microseconds, unless the cell has a unit of its own. */
static bool parse_time(const char *cell, double *time_s, model_error *error)
{
    const double min_time_s = 1e-12;
    const double max_time_s = 1e9;
    if (tolower((unsigned char)cell[strlen(cell) - 1]) == 's') {
        if (model_parse_quantity(MODEL_QUANTITY_TIME, cell, time_s, error) != MODEL_OK)
            return false;
    } else if (strpbrk(cell, "%/")) {
        return error_set(error, "'%.80s' is not a time", cell);
    } else {
        double time_us = 0;
        if (!parse_positive(cell, &time_us, error))
            return false;
        *time_s = time_us / 1e6;
    }
    return (*time_s >= min_time_s && *time_s <= max_time_s) ||
           error_set(error, "'%.80s' is not a time from 1 ps to 10^9 s", cell);
}

bool column_parse(int column, char *cell, number_style *style, measurement *row, model_error *error)
{
    if (column_is_number(column) &&
        !number_make_plain(style, cell, column_is_integer(column), error))
        return false;
    switch (column) {
    case COLUMN_RUN:
        return parse_name(cell, &row->run, error);
    case COLUMN_SYSTEM:
        return parse_name(cell, &row->system, error);
    case COLUMN_TIME:
        return parse_time(cell, &row->time_s, error);
    case COLUMN_LAYER:
        return parse_choice("layer", cell, layer_words, LAYER_COUNT, (int *)&row->layer, error);
    case COLUMN_MODE:
        return parse_choice("mode", cell, mode_words, MODE_COUNT, (int *)&row->mode, error);
    case COLUMN_MEMORY:
        return parse_choice("memory", cell, memory_words, MEMORY_COUNT, (int *)&row->memory, error);
    case COLUMN_SPREAD:
        return model_parse_quantity(MODEL_QUANTITY_NUMBER, cell, &row->spread, error) == MODEL_OK;
    default:
        return field_parse(&query_fields[column], cell, &row->query, error);
    }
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
