/* The fields of a model_query as text. Each is both a flag and a CSV column. */
#ifndef MEASURE_QUERY_FIELDS_H
#define MEASURE_QUERY_FIELDS_H

#include <flitwise/model.h>

typedef enum field_kind {
    FIELD_WORD,
    FIELD_COUNT, /* from 1 */
    FIELD_INDEX, /* from 0 */
    FIELD_BYTES,
    FIELD_RATIO,
    FIELD_SLICE,
    FIELD_AXES,
    FIELD_SWITCH
} field_kind;

typedef struct query_field {
    const char *column;
    const char *flag;
    const char *placeholder;
    const char *help;
    size_t offset;
    field_kind kind;
    model_vocabulary vocabulary;
} query_field;

/* Positions in query_fields. The first three have no default. */
enum {
    QUERY_FIELD_OP,
    QUERY_FIELD_RANKS,
    QUERY_FIELD_BYTES,
    QUERY_FIELD_NODES,
    QUERY_FIELD_ALGORITHM,
    QUERY_FIELD_SOURCE = 12,
    QUERY_FIELD_DESTINATION,
    QUERY_REQUIRED_FIELD_COUNT = QUERY_FIELD_BYTES + 1,
    QUERY_FIELD_COUNT = 20,
    QUERY_FIELD_TEXT_BYTES = 48
};

extern const query_field query_fields[QUERY_FIELD_COUNT];

bool query_field_parse(const query_field *field, const char *text, model_query *query,
                       model_error *error);

/* What query_field_parse() reads, perhaps written in `text`; "" for a field at its default. */
const char *query_field_format(const query_field *field, const model_query *query,
                               char text[QUERY_FIELD_TEXT_BYTES]);

#endif
