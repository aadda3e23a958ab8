/* Libraries that are loaded at run time, so that the program starts where they are missing.
 *
 * A list of X(result, name, parameters) gives both a struct of pointers and the names to fill it:
 *
 *     static struct { NCCL_FUNCTIONS(DECLARED_POINTER) } nccl;
 *     library_load("libnccl.so.2", "", &nccl, NAMES(NCCL_FUNCTIONS(DECLARED_NAME)), error); */
#ifndef CALIBRATE_DYNAMIC_LIBRARY_H
#define CALIBRATE_DYNAMIC_LIBRARY_H

#include <flitwise/model.h>

/* NOLINTNEXTLINE(bugprone-macro-parentheses): these are parts of a declarator */
#define DECLARED_POINTER(result, name, parameters) result(*name) parameters;
#define DECLARED_NAME(result, name, parameters)    #name,
#define OPTIONAL_NAME(result, name, parameters)    ("?" #name),

/* For a list of X(name), whose types come from the library's header. Its macros may rename them. */
#define HEADER_POINTER(name) __typeof__(name) *(name);
#define HEADER_NAME(name)    DECLARED_NAME(, name, )

#define NAMES(...) ((const char *const[]){__VA_ARGS__ NULL})

/* Loads `file` from the loader's search path or else from `folder`, where the build found it. Fills
 * `pointers` with the functions of those `names`, in order. A name that starts with "?" is
 * optional, and gets NULL if it is missing. Returns the handle, which is never closed, or NULL. */
void *library_load(const char *file, const char *folder, void *pointers, const char *const *names,
                   model_error *error);

#endif
