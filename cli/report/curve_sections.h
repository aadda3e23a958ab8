/* The sections of a --report page that chart a set of curves, which must have been sorted. */
#ifndef FLITWISE_REPORT_CURVE_SECTIONS_H
#define FLITWISE_REPORT_CURVE_SECTIONS_H

#include "report/curve_set.h"

/* Measured over predicted time against size, for every timing. */
void print_residual_section(FILE *out, const curve_set *curves);

/* Bandwidth and time against size, for each curve up to a limit. */
void print_curves_section(FILE *out, const curve_set *curves);

#endif
