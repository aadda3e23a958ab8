/* The page of `calibrate fit --report`. */
#ifndef CALIBRATE_FIT_PAGE_H
#define CALIBRATE_FIT_PAGE_H

#include "fit/findings.h"

/* `base` is the name or the path by which the base was opened. */
bool fit_page_write(const char *path, const findings *found, const char *base, model_error *error);

#endif
