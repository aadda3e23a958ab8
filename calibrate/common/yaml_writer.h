/* Writes a YAML mapping through libyaml's emitter, so that any text stays one value. */
#ifndef CALIBRATE_YAML_WRITER_H
#define CALIBRATE_YAML_WRITER_H

#include "measure/support/errors.h"

typedef struct yaml_writer yaml_writer;

typedef enum yaml_layout {
    LAYOUT_BLOCK,   /* an entry on each line */
    LAYOUT_ONE_LINE /* {key: value, ...} or [a, b] */
} yaml_layout;

/* Starts a document and its top-level mapping. */
yaml_writer *yaml_writer_open(void);

/* Ends the document and frees the writer. Returns the text, which the caller frees. */
char *yaml_writer_close(yaml_writer *writer);

/* In all of these, `key` is NULL for an item of a list. */
void yaml_begin_mapping(yaml_writer *writer, const char *key, yaml_layout layout);
void yaml_end_mapping(yaml_writer *writer);
void yaml_begin_list(yaml_writer *writer, const char *key, yaml_layout layout);
void yaml_end_list(yaml_writer *writer);

/* Writes a word or a quantity that this program made, quoted only if YAML requires it. */
PRINTF_LIKE(3) void yaml_write_value(yaml_writer *writer, const char *key, const char *format, ...);

/* Writes any text, such as a user's, always quoted. Bytes that are not UTF-8 become '?'. */
void yaml_write_text(yaml_writer *writer, const char *key, const char *text);

/* Writes text of several lines as a literal block, where YAML allows one. */
void yaml_write_lines(yaml_writer *writer, const char *key, const char *text);

#endif
