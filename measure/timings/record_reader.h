/* Reads the rows of a CSV file into structs. Columns are found by the names of their fields. */
#ifndef MEASURE_RECORD_READER_H
#define MEASURE_RECORD_READER_H

#include "measure/csv/csv_file.h"
#include "measure/timings/field_text.h"

enum {
    MAX_RECORD_PARTS = 6
};

/* The fields of a struct, such as a model_job, that lies at `offset` within a record. */
typedef struct record_part {
    const input_field *fields;
    size_t offset;
} record_part;

typedef struct record_format {
    record_part parts[MAX_RECORD_PARTS]; /* up to the first without fields */
    const void *defaults; /* what empty cells leave; a field that is set here is not required */
    size_t record_bytes;
    const char *also_required; /* the name of a field that is optional elsewhere, or NULL */
    /* A required field that is optional in a file with the column `stand_in`; or NULL. */
    const input_field *replaceable;
    const input_field *stand_in;
} record_format;

/* What a heading stands for. `field` is NULL for a column of the user's own. */
typedef struct record_column {
    const input_field *field;
    size_t part_offset;
} record_column;

typedef struct record_reader record_reader;

/* Reads up to the header. `name` and `format->defaults` must outlive it. NULL on failure. */
record_reader *record_reader_open(FILE *file, const char *name, const record_format *format,
                                  model_error *error);
void record_reader_close(record_reader *reader);

const csv_row *record_reader_header(const record_reader *reader);
record_column record_reader_column(const record_reader *reader, size_t position);

/* Whether a column is not read, and has none of the headings, such as "note", that users' own
 * columns often have. */
bool record_reader_is_stray(const record_reader *reader, size_t position);

/* Reads a row, whose `cells` may be fewer than the header's. At the end, cells->count is 0. The
 * record's texts last until the next row. An error names the file and the line. */
bool record_reader_next(record_reader *reader, void *record, csv_row *cells, model_error *error);

/* Whether a cell leaves its field at the default. */
bool cell_is_empty(const input_field *field, const char *cell);

#endif
