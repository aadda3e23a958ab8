/* The sections of a page that show a sorted book of curves. */
#ifndef FLITWISE_REPORT_CURVE_SECTIONS_H
#define FLITWISE_REPORT_CURVE_SECTIONS_H

#include "report/curve_book.h"

/* Measured over predicted time against size, for every timing. */
void print_residual_section(FILE *out, const curve_book *book);

/* Bandwidth and time against size, for each curve up to a limit. */
void print_curves_section(FILE *out, const curve_book *book);

#endif
