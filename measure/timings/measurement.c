#include "measure/timings/measurement.h"

#include "measure/csv/csv_writer.h"
#include "measure/support/allocate.h"
#include "measure/support/errors.h"
#include "measure/systems/parameters.h"
#include "measure/timings/measurement_columns.h"
#include "measure/timings/measurement_reader.h"

#include <string.h>

bool layer_is_accelerator_library(measurement_layer layer)
{
    return layer == LAYER_NCCL || layer == LAYER_RCCL || layer == LAYER_HCCL;
}

bool layer_is_link(measurement_layer layer)
{
    return layer == LAYER_VERBS || layer == LAYER_CUDA;
}

measurement_layer layer_of_system(const model_system *system)
{
    model_parameter kind = parameter_named(system, "library.kind");
    /* Release 0.1 had no such key, and had a library's name start with its kind. That still holds
     * for a file that neither states nor inherits one. */
    bool is_unstated = strcmp(kind.origin, "default") == 0;
    const char *word = is_unstated ? parameter_named(system, "library").text : kind.text;
    for (measurement_layer layer = 0; layer < LAYER_COUNT; layer++)
        if (layer != LAYER_OWN && !layer_is_link(layer) && strstr(word, layer_words[layer]) == word)
            return layer;
    return LAYER_OWN;
}

bool measurement_is_predictable(const measurement *row, const model_system *system,
                                model_error *why_not)
{
    bool is_foreign_mpi =
        row->layer == LAYER_MPI && (!system || layer_of_system(system) != LAYER_MPI);
    if (layer_is_link(row->layer) || is_foreign_mpi)
        return error_set(why_not, "the layer '%s' is not the system's own collective library",
                         layer_words[row->layer]);
    if (row->mode != MODE_SINGLE)
        return error_set(why_not, "the mode is '%s', and only single calls are predicted",
                         mode_words[row->mode]);
    return true;
}

static bool visit_rows(measurement_reader *reader, const char *name, measurement_visitor *visit,
                       void *context, model_error *error)
{
    for (bool has_rows = false;; has_rows = true) {
        measurement row;
        csv_row cells;
        if (!measurement_reader_next(reader, &row, &cells, error))
            return false;
        if (cells.count == 0)
            return has_rows || error_set(error, "%s: no timings follow the header", name);
        if (!visit(&row, context, error))
            return error_prefix(error, "%s:%ld: ", name, row.line);
    }
}

bool measurements_read(FILE *file, const char *name, measurement_visitor *visit, void *context,
                       model_error *error)
{
    measurement_reader *reader = measurement_reader_open(file, name, true, error);
    if (!reader)
        return false;
    bool ok = visit_rows(reader, name, visit, context, error);
    measurement_reader_close(reader);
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

/* The column written at a position: the usual eight, what was measured, then the other fields. */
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
