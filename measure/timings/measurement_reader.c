#include "measure/timings/measurement_reader.h"

#include "measure/support/errors.h"
#include "measure/support/words.h"
#include "measure/timings/measurement_columns.h"
#include "models/collective/operation.h"

/* These options of `predict` have no column. To ignore one would predict the wrong group. */
static bool refuse_flag_only_options(const csv_row *header, const char *name, model_error *error)
{
    for (size_t i = 0; i < header->count; i++)
        if (same_word(header->cells[i], "rank_list") || same_word(header->cells[i], "traffic"))
            return error_set(error,
                             "%s:%ld: the column '%s' cannot be read; ask `flitwise predict` for "
                             "such a group by its flag",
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
    row->file = record_reader_name(reader);
    row->line = cells->line;
    return ok && (cells->count == 0 || resolve_size(&row->query, error) ||
                  error_prefix(error, "%s:%ld: ", row->file, row->line));
}

static bool visit_rows(record_reader *reader, measurement_visitor *visit, void *context,
                       model_error *error)
{
    for (bool has_rows = false;; has_rows = true) {
        measurement row;
        csv_row cells;
        if (!measurement_reader_next(reader, &row, &cells, error))
            return false;
        if (cells.count == 0)
            return has_rows || error_set(error, "%s: no timings follow the header", row.file);
        if (!visit(&row, context, error))
            return error_prefix(error, "%s:%ld: ", row.file, row.line);
    }
}

bool measurements_read(FILE *file, const char *name, measurement_visitor *visit, void *context,
                       model_error *error)
{
    record_reader *reader = measurement_reader_open(file, name, true, error);
    if (!reader)
        return false;
    bool ok = visit_rows(reader, visit, context, error);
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
