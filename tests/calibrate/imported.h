/* What import_measurements() makes of a text, in a form that is short to compare. */
#ifndef TESTS_CALIBRATE_IMPORTED_H
#define TESTS_CALIBRATE_IMPORTED_H

#include "calibrate/scratch.h"
#include "measure/import/import.h"

typedef struct imported {
    bool ok;
    /* A line for each: "op ranks/nodes bytes time_us", the layer, the mode and the memory where
     * they are stated, and "source>destination" for a copy. */
    const char *rows;
    const char *messages; /* the warnings, and then the error */
    measurement last;     /* without its strings */
} imported;

#define NO_HINTS ((import_hints){0})

/* The text is called "log" in messages. */
imported import_text(const char *text, import_hints hints);

void assert_refused(const char *text, import_hints hints, const char *message);

#endif
