/* Numbers in CSV cells, with any decimal mark and thousands separator. */
#ifndef MEASURE_CSV_NUMBERS_H
#define MEASURE_CSV_NUMBERS_H

#include <flitwise/model.h>

/* What a file has shown so far, which settles a number such as 1,234. */
typedef struct number_style {
    char separator; /* between cells */
    bool has_decimal_point;
    bool has_decimal_comma;
    char trusted_mark; /* the decimal mark assumed for an earlier ambiguous number; 0 if none was */
} number_style;

/* Rewrites the number that `cell` starts with, in place, with a decimal point and no thousands
 * separators. Fails if it could mean two things, or if a spreadsheet has rounded a `whole` one. */
bool number_make_plain(number_style *style, char *cell, bool whole, model_error *error);

#endif
