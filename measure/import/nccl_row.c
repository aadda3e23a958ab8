#include "measure/import/nccl_row.h"

#include "measure/support/allocate.h"

#include <ctype.h>
#include <math.h>

#define MAX_FIELD_BYTES 16

static const nccl_type types[] = {
    {"float", 4, MODEL_DATATYPE_FP32, 1e-5},   {"double", 8, MODEL_DATATYPE_FP64, 1e-12},
    {"half", 2, MODEL_DATATYPE_FP16, 1e-2},    {"bfloat16", 2, MODEL_DATATYPE_BF16, 1e-2},
    {"f8e4m3", 1, MODEL_DATATYPE_FP8, 1e-2},   {"f8e5m2", 1, MODEL_DATATYPE_FP8, 1e-2},
    {"fp8_e4m3", 1, MODEL_DATATYPE_FP8, 1e-2}, {"fp8_e5m2", 1, MODEL_DATATYPE_FP8, 1e-2},
    {"int8", 1, MODEL_DATATYPE_INT8, 0},       {"uint8", 1, MODEL_DATATYPE_INT8, 0},
    {"char", 1, MODEL_DATATYPE_INT8, 0},       {"int", 4, MODEL_DATATYPE_INT32, 0},
    {"int32", 4, MODEL_DATATYPE_INT32, 0},     {"uint32", 4, MODEL_DATATYPE_INT32, 0},
    {"int64", 8, MODEL_DATATYPE_INT64, 0},     {"uint64", 8, MODEL_DATATYPE_INT64, 0},
};

/* The headings of each column, in all versions. */
static const char *const headings[] = {
    [NCCL_COLUMN_REDUCTION] = "redop op",  [NCCL_COLUMN_ROOT] = "root",
    [NCCL_COLUMN_TIME] = "time cputime",   [NCCL_COLUMN_ALGORITHM_BANDWIDTH] = "algbw",
    [NCCL_COLUMN_BUS_BANDWIDTH] = "busbw", [NCCL_COLUMN_CHECK] = "#wrong wrong error res"};

static nccl_column column_of(word heading)
{
    for (nccl_column column = 0; column < COUNT_OF(headings); column++)
        if (word_in(heading, headings[column]))
            return column;
    return NCCL_COLUMN_UNUSED;
}

/* Returns a bit for each nccl_column seen. Headings repeat for the in-place run, of which only the
 * validation column is used. */
static unsigned read_headings(const char *text, nccl_layout *layout)
{
    unsigned seen = 0;
    word heading = next_word(&text);
    for (int i = 0; i < NCCL_MAX_COLUMNS && heading.length > 0; i++, heading = next_word(&text)) {
        nccl_column column = column_of(heading);
        if (column != NCCL_COLUMN_UNUSED)
            layout->column_count = i + 1;
        if ((seen & 1U << column) != 0)
            column = column == NCCL_COLUMN_CHECK ? NCCL_COLUMN_IN_PLACE_CHECK : NCCL_COLUMN_UNUSED;
        seen |= 1U << column;
        layout->columns[i] = column;
        layout->has_in_place_check |= column == NCCL_COLUMN_IN_PLACE_CHECK;
        layout->has_cpu_time |= word_is(heading, "cputime");
        layout->prints_max_error |= word_in(heading, "error res");
        if (word_is(heading, "res")) /* only versions before 2019, which printed milliseconds */
            layout->time_unit_s = 1e-3;
    }
    return seen;
}

/* A launcher's prefix may run straight into the first field, as in "<stdout>:1024". */
static word without_prefix(word first)
{
    size_t at = first.length;
    while (at > 0 && strchr(":]>)#\"", first.start[at - 1]) == NULL)
        at--;
    return (word){first.start + at, first.length - at};
}

const char *nccl_read_header(const char *text, nccl_layout *layout)
{
    const unsigned needed = 1U << NCCL_COLUMN_TIME | 1U << NCCL_COLUMN_ALGORITHM_BANDWIDTH |
                            1U << NCCL_COLUMN_BUS_BANDWIDTH;
    /* "inplace" is a heading of rccl-tests' CSV, which a spreadsheet may save with tabs. */
    if (!contains(text, "busbw") || contains(text, "inplace"))
        return NULL;
    word size = next_word(&text);
    word count = next_word(&text);
    for (word type = next_word(&text); type.length > 0; type = next_word(&text)) {
        if (word_is(type, "type")) {
            *layout = (nccl_layout){.time_unit_s = 1e-6};
            bool has_needed = (read_headings(text, layout) & needed) == needed;
            return has_needed ? without_prefix(size).start : NULL;
        }
        size = count;
        count = type;
    }
    return NULL;
}

static bool read_check(word field, double *check)
{
    printed_number number;
    if (word_to_number(field, &number))
        *check = number.value;
    else if (word_is(field, "N/A"))
        *check = NCCL_UNCHECKED;
    else if (word_in(field, "inf nan -nan") ||
             field.start[field.length - 1] == '*') /* rccl-tests' mark of a failure */
        *check = HUGE_VAL;
    else
        return false;
    return true;
}

static bool read_field(word field, nccl_column column, nccl_row *row)
{
    int64_t root = 0;
    switch (column) {
    case NCCL_COLUMN_REDUCTION:
        if (!word_in(field, "sum none prod max min avg mulsum"))
            return false;
        row->reduction = word_is(field, "none") ? NCCL_REDUCTION_NONE : NCCL_REDUCTION_NAMED;
        return true;
    case NCCL_COLUMN_ROOT:
        row->rooted = word_to_count(field, &root);
        return row->rooted || word_is(field, "-1");
    case NCCL_COLUMN_TIME:
        return word_to_number(field, &row->time);
    case NCCL_COLUMN_ALGORITHM_BANDWIDTH:
        return word_to_number(field, &row->algorithm_gb_per_s);
    case NCCL_COLUMN_BUS_BANDWIDTH:
        return word_to_number(field, &row->bus_gb_per_s);
    case NCCL_COLUMN_CHECK:
        return read_check(field, &row->check);
    case NCCL_COLUMN_IN_PLACE_CHECK:
        return read_check(field, &row->in_place_check);
    case NCCL_COLUMN_UNUSED:
        break;
    }
    return isdigit((unsigned char)*field.start) || word_is(field, "N/A");
}

/* nccl-tests prints a row with several printf calls, so debug output can directly follow a field,
 * as in "-1node7:12:12 [0] NCCL INFO". This reads the longest prefix of the field that parses. */
static bool read_interrupted_field(word field, nccl_column column, nccl_row *row)
{
    bool ends_piece = column == NCCL_COLUMN_REDUCTION || column == NCCL_COLUMN_ROOT ||
                      column == NCCL_COLUMN_CHECK || column == NCCL_COLUMN_IN_PLACE_CHECK;
    size_t length = field.length <= MAX_FIELD_BYTES ? field.length - 1 : MAX_FIELD_BYTES;
    for (; ends_piece && length > 0; length--)
        if (read_field((word){field.start, length}, column, row))
            return true;
    return false;
}

static void read_fields(const char *text, const nccl_layout *layout, nccl_row *row)
{
    word field = next_word(&text);
    while (field.length > 0 && row->columns_read < layout->column_count) {
        nccl_column column = layout->columns[row->columns_read];
        if (read_field(field, column, row)) {
            field = next_word(&text);
        } else if (column == NCCL_COLUMN_REDUCTION && !isalpha((unsigned char)*field.start)) {
            row->reduction = NCCL_REDUCTION_BLANK;
        } else {
            row->columns_read += read_interrupted_field(field, column, row) ? 1 : 0;
            return;
        }
        row->columns_read++;
    }
}

const nccl_type *nccl_type_named(word name)
{
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (word_is(name, types[i].name))
            return &types[i];
    return NULL;
}

/* A row starts with a size, a count and a data type, after any prefix. Returns the text that
 * follows those, or NULL. */
static const char *read_row_start(const char *text, nccl_row *row)
{
    *row = (nccl_row){.check = NCCL_UNCHECKED, .in_place_check = NCCL_UNCHECKED};
    word size = next_word(&text);
    word count = next_word(&text);
    for (word type = next_word(&text); type.length > 0; type = next_word(&text)) {
        if (isalpha((unsigned char)*type.start) && isdigit((unsigned char)*count.start) &&
            word_to_count(count, &row->elements) &&
            word_to_count(without_prefix(size), &row->bytes) &&
            (row->type = nccl_type_named(type)) != NULL)
            return text;
        size = count;
        count = type;
    }
    return NULL;
}

bool nccl_start_row(const char *text, const nccl_layout *layout, nccl_row *row)
{
    const char *fields = read_row_start(text, row);
    if (fields != NULL)
        read_fields(fields, layout, row);
    return fields != NULL;
}

bool nccl_continue_row(const char *text, const nccl_layout *layout, nccl_row *row)
{
    nccl_row longer = *row;
    read_fields(text, layout, &longer);
    bool is_piece = longer.columns_read > row->columns_read &&
                    (longer.columns_read == layout->column_count ||
                     layout->columns[longer.columns_read - 1] == NCCL_COLUMN_CHECK);
    if (is_piece)
        *row = longer;
    return is_piece;
}

bool nccl_layout_from_row(const char *text, nccl_layout *layout)
{
    static const char *const headers[] = {
        "size count type redop root time algbw busbw #wrong time algbw busbw #wrong",
        "size count type redop time algbw busbw error time algbw busbw error",
    };
    nccl_row row;
    const char *fields = read_row_start(text, &row);
    for (size_t i = 0; fields != NULL && i < COUNT_OF(headers); i++) {
        nccl_row tried = row;
        nccl_read_header(headers[i], layout);
        read_fields(fields, layout, &tried);
        if (tried.columns_read == layout->column_count && tried.reduction != NCCL_REDUCTION_BLANK)
            return true;
    }
    return false;
}
