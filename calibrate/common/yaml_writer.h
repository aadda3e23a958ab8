/* Writes a YAML mapping through libyaml's emitter, so that any text stays one value. */
#ifndef CALIBRATE_YAML_WRITER_H
#define CALIBRATE_YAML_WRITER_H

#include "measure/support/errors.h"

#include <stdio.h>

typedef struct yaml_writer yaml_writer;

typedef enum yaml_layout {
    LAYOUT_BLOCK,   /* an entry on each line */
    LAYOUT_ONE_LINE /* {key: value, ...} or [a, b] */
} yaml_layout;

/* Starts the document's own mapping. */
yaml_writer *yaml_writer_open(FILE *out);

/* Ends it, and frees the writer. Failures on the way are reported here. */
bool yaml_writer_close(yaml_writer *writer, model_error *error);

/* In all of these, `key` is NULL for an item of a list. */
void yaml_begin_mapping(yaml_writer *writer, const char *key, yaml_layout layout);
void yaml_end_mapping(yaml_writer *writer);
void yaml_begin_list(yaml_writer *writer, const char *key, yaml_layout layout);
void yaml_end_list(yaml_writer *writer);

/* A word or a quantity of our own making, quoted only if it must be. */
PRINTF_LIKE(3) void yaml_write_value(yaml_writer *writer, const char *key, const char *format, ...);

/* Text from anywhere, always quoted. Bytes that are not UTF-8 become '?'. */
void yaml_write_text(yaml_writer *writer, const char *key, const char *text);

/* The same for several lines, each shown on its own where YAML allows. */
void yaml_write_lines(yaml_writer *writer, const char *key, const char *text);

#endif
