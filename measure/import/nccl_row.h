/* The header and the rows of an nccl-tests table, whose columns differ by version and operation. */
#ifndef MEASURE_NCCL_ROW_H
#define MEASURE_NCCL_ROW_H

#include "measure/text/line_words.h"

#include <flitwise/model.h>

#define NCCL_MAX_COLUMNS 32

typedef enum nccl_column {
    NCCL_COLUMN_REDUCTION,
    NCCL_COLUMN_ROOT,
    NCCL_COLUMN_TIME,
    NCCL_COLUMN_ALGORITHM_BANDWIDTH,
    NCCL_COLUMN_BUS_BANDWIDTH,
    NCCL_COLUMN_CHECK, /* "#wrong" or "error", of the out-of-place run */
    NCCL_COLUMN_IN_PLACE_CHECK,
    NCCL_COLUMN_UNUSED
} nccl_column;

typedef struct nccl_layout {
    nccl_column columns[NCCL_MAX_COLUMNS]; /* the columns after the data type */
    int column_count;
    double time_unit_s;
    bool prints_max_error; /* old logs print the largest error, not a count of wrong values */
    bool has_in_place_check;
    bool has_cpu_time; /* -C 1 prints the CPU's time in place of the collective's */
} nccl_layout;

/* What the redop column holds: it is absent, empty, "none", or an operator such as "sum". */
typedef enum nccl_reduction {
    NCCL_REDUCTION_NO_COLUMN,
    NCCL_REDUCTION_BLANK,
    NCCL_REDUCTION_NONE,
    NCCL_REDUCTION_NAMED
} nccl_reduction;

#define NCCL_UNCHECKED (-1.0)

typedef struct nccl_type {
    const char *name;
    int bytes;
    model_datatype datatype;
    double error_per_rank; /* the numerical error that nccl-tests tolerates */
} nccl_type;

typedef struct nccl_row {
    int64_t bytes;
    int64_t elements;
    const nccl_type *type;
    nccl_reduction reduction;
    bool rooted;         /* the root column names a rank, and is not -1 */
    printed_number time; /* in the layout's unit */
    printed_number algorithm_gb_per_s;
    printed_number bus_gb_per_s;
    double check; /* the #wrong or error column; NCCL_UNCHECKED if it is absent or N/A */
    double in_place_check;
    int columns_read; /* fewer than the layout has, while the row is incomplete */
    long line;        /* where it starts */
} nccl_row;

/* NULL if nccl-tests has no such data type. */
const nccl_type *nccl_type_named(word name);

/* Parses a header. Returns where it starts, after any launcher's prefix; NULL if there is none. */
const char *nccl_read_header(const char *text, nccl_layout *layout);

/* Guesses the layout from a complete row, for a table whose header was cut off. */
bool nccl_layout_from_row(const char *text, nccl_layout *layout);

/* Reads as many columns as the line holds. Returns false if it starts no row. */
bool nccl_start_row(const char *text, const nccl_layout *layout, nccl_row *row);

/* nccl-tests prints a row in three pieces, and debug output lands between them. Returns false,
 * and leaves the row alone, if `text` is not its next piece. */
bool nccl_continue_row(const char *text, const nccl_layout *layout, nccl_row *row);

#endif
