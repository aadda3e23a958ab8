#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for dlinfo() */
#include "run/dynamic_library.h"

#include "measure/support/errors.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Plugins of MPI and NCCL look up those libraries' symbols globally, so they need RTLD_GLOBAL. */
enum {
    OPEN_FLAGS = RTLD_NOW | RTLD_GLOBAL
};

static bool resolve(void *library, const library_function *function)
{
    void *address = dlsym(library, function->name);
    memcpy(function->pointer, &address, sizeof address);
    return address != NULL;
}

void library_find_optional(void *library, const library_function *functions, size_t count)
{
    for (size_t i = 0; library && i < count; i++)
        resolve(library, &functions[i]);
}

void *library_load(const char *file, const char *folder, const library_function *functions,
                   size_t count, model_error *error)
{
    void *library = dlopen(file, OPEN_FLAGS);
    if (!library) {
        error_set(error, "%s; install it, or add its folder to LD_LIBRARY_PATH", dlerror());
        library = folder[0] ? dlopen(path_in(folder, file).text, OPEN_FLAGS) : NULL;
    }
    for (size_t i = 0; library && i < count; i++) {
        if (!resolve(library, &functions[i])) {
            error_set(error, "%s is too old: it lacks %s", file, functions[i].name);
            return NULL;
        }
    }
    return library;
}

file_path library_file_name(void *library)
{
    struct link_map *loaded = NULL;
    file_path name = {""};
    char *path =
        dlinfo(library, RTLD_DI_LINKMAP, &loaded) == 0 ? realpath(loaded->l_name, NULL) : NULL;
    if (path)
        snprintf(name.text, sizeof name.text, "%s", strrchr(path, '/') + 1);
    free(path);
    return name;
}
