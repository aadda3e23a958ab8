/* Cuts a JSON object out of the lines of a log, for Jansson to parse. */
#ifndef MEASURE_JSON_BLOCK_H
#define MEASURE_JSON_BLOCK_H

#include "measure/text/input_file.h"
#include "measure/text/line_prefix.h"

#include <jansson.h>

/* Starts as all zeros. */
typedef struct json_block {
    char *text; /* NULL outside an object */
    size_t length;
    long first_line;
    long last_line;
    long open_braces;
    long open_lists;
    char last_letter; /* other than a space */
    bool in_string;
    bool after_backslash;
    line_prefix prefix;
} json_block;

void json_block_open(json_block *block, long line);

/* Adds text of that line. If the object ends there, returns what follows it; otherwise NULL. */
const char *json_block_add(json_block *block, const char *text, long line);

/* Whether another object could start here inside the open one. */
bool json_block_awaits_value(const json_block *block);

/* The object so far. If it is not valid, returns NULL and fails `input`, unless that is NULL. */
json_t *json_block_parse(const json_block *block, const char *tool, input_file *input);

void json_block_close(json_block *block);

#endif
