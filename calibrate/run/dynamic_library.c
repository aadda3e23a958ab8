#include "run/dynamic_library.h"

#include "common/errors.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

/* Plugins of MPI and NCCL look for their host's symbols globally. */
enum {
    OPEN_FLAGS = RTLD_NOW | RTLD_GLOBAL
};

void *library_load(const char *file, const char *folder, const library_function *functions,
                   size_t count, model_error *error)
{
    void *library = dlopen(file, OPEN_FLAGS);
    if (!library) {
        error_set(error, "%s; install it, or add its folder to LD_LIBRARY_PATH", dlerror());
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/%s", folder, file);
        library = dlopen(path, OPEN_FLAGS);
    }
    for (size_t i = 0; library && i < count; i++) {
        void *address = dlsym(library, functions[i].name);
        if (!address && !functions[i].is_optional) {
            error_set(error, "%s is too old: it lacks %s", file, functions[i].name);
            return NULL;
        }
        memcpy(functions[i].pointer, &address, sizeof address);
    }
    return library;
}
