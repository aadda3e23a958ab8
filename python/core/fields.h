/* The fields of the library's structs, to and from Python. A table of them ends with a NULL name,
 * and a function that fails has raised an exception. */
#ifndef FLITWISE_PYTHON_FIELDS_H
#define FLITWISE_PYTHON_FIELDS_H

#include "errors.h"

typedef enum field_kind {
    FIELD_INT,
    FIELD_INT64,
    FIELD_BYTES, /* an int64_t, which may be given as "1GiB" */
    FIELD_DOUBLE,
    FIELD_BOOL,
    FIELD_WORD,
    FIELD_TEXT,      /* a pointer */
    FIELD_CHARS,     /* an array */
    FIELD_SLICE,     /* (4, 4, 8) */
    FIELD_AXES,      /* "xy" */
    FIELD_TIER,      /* an index, given to Python as a name */
    FIELD_EACH_TIER, /* doubles, given to Python by the tiers' names */
    FIELD_EACH_DIMENSION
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

/* A str's UTF-8, which must hold no NUL. `what` names it in an exception. */
const char *text_of(PyObject *value, const char *what);

/* A str, or None for NULL. What is not UTF-8 is replaced. */
PyObject *text_value(const char *text);

/* Raises TypeError, with the nearest name, if there is no such field. */
const field *field_named(const field *table, PyObject *name);

bool field_read(const field *spec, PyObject *value, void *record);

/* Reads a dict. A value of None leaves its field alone. */
bool fields_read(const field *table, PyObject *values, void *record);

/* `tier_names` is a tuple, or NULL where no field needs it. */
PyObject *field_value(const field *spec, const void *record, PyObject *tier_names);
PyObject *fields_dict(const field *table, const void *record, PyObject *tier_names);

/* Appends a new reference, or the NULL of a failure. If either fails it clears `*list`. */
void list_take(PyObject **list, PyObject *item);

#endif
