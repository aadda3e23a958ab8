#include "measure/timings/measurement_csv.h"

#include "measure/support/allocate.h"
#include "measure/support/errors.h"
#include "measure/support/words.h"
#include "models/collective/operation.h"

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

static const record_format measurement_format = {
    .parts = {{query_fields, AT(query)}, {own_fields, 0}},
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
    case COLUMN_TIME:
        format_time(row->time_s * 1e6, buffer);
        return buffer;
    case COLUMN_MODE:
        return row->mode == MODE_SINGLE ? "" : mode_words[row->mode];
    case COLUMN_SPREAD:
        if (row->spread == 0)
            return "";
        snprintf(buffer, FIELD_TEXT_BYTES, "%.4g", row->spread);
        return buffer;
    default:
        return field_format(column_field(column),
                            column < COLUMN_RUN ? (const void *)&row->query : row, buffer);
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

/* These options of `predict` have no column. To ignore one would predict the wrong group. */
static bool refuse_flag_only_options(const csv_row *header, const char *name, model_error *error)
{
    for (size_t i = 0; i < header->count; i++)
        if (same_word(header->cells[i], "rank_list") || same_word(header->cells[i], "traffic"))
            return error_set(error,
                             "%s:%ld: the column '%s' cannot be read; use `flitwise predict "
                             "--rank-list` or `--traffic` for each such row",
                             name, header->line, header->cells[i]);
    return true;
}

record_reader *measurement_reader_open(FILE *file, const char *name, bool needs_time,
                                       model_error *error)
{
    record_format format = measurement_format;
    format.also_required = needs_time ? column_name(COLUMN_TIME) : NULL;
    record_reader *reader = record_reader_open(file, name, &format, error);
    if (!reader || refuse_flag_only_options(record_reader_header(reader), name, error))
        return reader;
    record_reader_close(reader);
    return NULL;
}

/* Works out the bytes of a dispatch or a combine. If it lacks a field for that, its prediction says
 * which. Other operations ignore these columns, whose names a user's own may have. */
static bool resolve_size(model_query *query, model_error *error)
{
    if (!routes_tokens(query->op))
        query->tokens = query->hidden = query->experts = query->top_k = query->max_nodes = 0;
    if (!query->tokens && !query->bytes)
        return error_set(error, "%s has no value", routes_tokens(query->op) ? "tokens" : "bytes");
    if (query->tokens)
        query->bytes = model_query_bytes(query);
    return true;
}

bool measurement_reader_next(record_reader *reader, measurement *row, csv_row *cells,
                             model_error *error)
{
    bool ok = record_reader_next(reader, row, cells, error);
    row->file = cells->file;
    row->line = cells->line;
    return ok && (cells->count == 0 || resolve_size(&row->query, error) ||
                  error_prefix(error, "%s:%ld: ", row->file, row->line));
}

bool measurements_read(FILE *file, const char *name, measurement_visitor *visit, void *context,
                       model_error *error)
{
    record_reader *reader = measurement_reader_open(file, name, true, error);
    if (!reader)
        return false;
    measurement row;
    csv_row cells;
    bool ok = measurement_reader_next(reader, &row, &cells, error) &&
              (cells.count > 0 || error_set(error, "%s: no timings follow the header", name));
    while (ok && cells.count > 0)
        ok = visit(&row, context, error) ? measurement_reader_next(reader, &row, &cells, error)
                                         : error_prefix(error, "%s:%ld: ", name, row.line);
    record_reader_close(reader);
    return ok;
}

bool measurements_read_path(const char *path, measurement_visitor *visit, void *context,
                            model_error *error)
{
    FILE *file = input_open(path, error);
    if (!file)
        return false;
    bool ok = measurements_read(file, input_name(path), visit, context, error);
    input_close(file);
    return ok;
}
