/* Numbers in CSV cells, with any decimal mark and thousands separator. */
#ifndef MEASURE_CSV_NUMBERS_H
#define MEASURE_CSV_NUMBERS_H

#include <flitwise/model.h>

/* The decimal marks seen so far in a file. They decide how to read a number such as 1,234. */
typedef struct number_style {
    char separator; /* between cells */
    bool has_decimal_point;
    bool has_decimal_comma;
    char assumed_mark; /* the decimal mark assumed for an earlier ambiguous number; 0 if none was */
    bool has_warned_of_rounding;
} number_style;

/* Rewrites the number at the start of `cell`, in place, with a decimal point and no thousands
 * separators. Fails if it is ambiguous, or if `is_integer` and a spreadsheet has rounded it. */
bool number_make_plain(number_style *style, char *cell, bool is_integer, model_error *error);

#endif
