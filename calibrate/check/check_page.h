/* The page of `calibrate check --report`. */
#ifndef CALIBRATE_CHECK_PAGE_H
#define CALIBRATE_CHECK_PAGE_H

#include "measure/check/evidence.h"

bool check_page_write(const char *path, const model_system *system, evidence timings,
                      model_error *error);

#endif
