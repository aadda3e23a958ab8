/* Turns the fields of the library's structs into Python's values. A table of them ends with a NULL
 * name, and a function that fails has raised an exception. */
#ifndef FLITWISE_PYTHON_RESULTS_H
#define FLITWISE_PYTHON_RESULTS_H

#include "errors.h"
#include "lib/fields.h"

typedef enum field_kind {
    FIELD_INT,
    FIELD_INT64,
    FIELD_DOUBLE,
    FIELD_BOOL,
    FIELD_WORD,
    FIELD_TEXT,          /* a pointer to a string */
    FIELD_CHARS,         /* an array of char */
    FIELD_SLICE,         /* (4, 4, 8) */
    FIELD_AXES,          /* "xy" */
    FIELD_TIER,          /* an index, given to Python as a name */
    FIELD_EACH_TIER,     /* doubles, given to Python by the tiers' names */
    FIELD_EACH_DIMENSION /* doubles, given to Python by the parallel dimensions' words */
} field_kind;

typedef struct field {
    const char *name;
    size_t offset;
    field_kind kind;
    model_vocabulary vocabulary;
} field;

#define FIELD(type, member, kind)                                                                  \
    {                                                                                              \
        (#member), offsetof(type, member), FIELD_##kind, 0                                         \
    }
#define WORD(type, member, vocabulary)                                                             \
    {                                                                                              \
        (#member), offsetof(type, member), FIELD_WORD, MODEL_WORDS_##vocabulary                    \
    }

/* A str, or None for NULL. What is not UTF-8 is replaced. */
PyObject *text_value(const char *text);

/* `tier_names` is a tuple, or NULL where no field needs it. */
PyObject *field_value(const field *spec, const void *record, PyObject *tier_names);
PyObject *fields_dict(const field *table, const void *record, PyObject *tier_names);

/* As fields_dict(), for a struct whose table is in lib/fields.h, such as a layout. */
PyObject *input_fields_dict(const input_field *table, const void *record);

/* Appends `item` and releases it. If `item` is NULL or the append fails, `*list` becomes NULL. */
void list_take(PyObject **list, PyObject *item);

#endif
