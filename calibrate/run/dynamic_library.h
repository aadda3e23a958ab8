/* Libraries that are loaded at run time, so that the program starts where they are missing. */
#ifndef CALIBRATE_DYNAMIC_LIBRARY_H
#define CALIBRATE_DYNAMIC_LIBRARY_H

#include "run/folder.h"

/* A struct member for a function, with the type that its header declares. */
#define FUNCTION_POINTER(name) __typeof__(name) *(name);

/* The same for a function that we declare ourselves. */
/* NOLINTNEXTLINE(bugprone-macro-parentheses): these are parts of a declarator */
#define DECLARED_POINTER(result, name, parameters) result(*name) parameters;

/* A function's name as a string, after macros: a header may map it to another version. */
#define TEXT_OF(name)        TEXT_OF_TOKEN(name)
#define TEXT_OF_TOKEN(token) #token

typedef struct library_function {
    const char *name;
    void *pointer; /* the function pointer to fill in */
} library_function;

/* Loads `file` from the loader's search path or else from `folder`, where the build found it, and
 * resolves the functions. Returns the handle, which is never closed, or NULL. */
void *library_load(const char *file, const char *folder, const library_function *functions,
                   size_t count, model_error *error);

/* Resolves those of the functions that the library has, and leaves the other pointers NULL. */
void library_find_optional(void *library, const library_function *functions, size_t count);

/* The library's file name after following symbolic links, which shows its version. */
file_path library_file_name(void *library);

#endif
