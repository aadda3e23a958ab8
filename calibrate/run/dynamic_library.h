/* Libraries that are compiled against their headers but loaded at run time, so that the program
 * starts where they are not installed. */
#ifndef CALIBRATE_DYNAMIC_LIBRARY_H
#define CALIBRATE_DYNAMIC_LIBRARY_H

#include "run/folder.h"

/* A struct member for a function, with the type that its header declares. */
#define FUNCTION_POINTER(name) __typeof__(name) *(name);

/* Expands its argument first, as headers rename functions with macros. */
#define TEXT_OF(name)        TEXT_OF_TOKEN(name)
#define TEXT_OF_TOKEN(token) #token

typedef struct library_function {
    const char *name;
    void *pointer; /* where its address goes */
} library_function;

/* Looks where the system's loader does, and then in `folder`, where the build found it. Returns
 * the handle, which is never closed, or NULL. */
void *library_load(const char *file, const char *folder, const library_function *functions,
                   size_t count, model_error *error);

/* With the links to it followed, so that it shows the version. */
file_path library_file_name(void *library);

#endif
