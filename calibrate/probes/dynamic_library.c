#include "probes/dynamic_library.h"

#include "measure/support/errors.h"
#include "run/folder.h"

#include <dlfcn.h>
#include <string.h>

void *library_load(const char *file, const char *folder, void *pointers, const char *const *names,
                   model_error *error)
{
    /* Plugins of MPI and NCCL look up those libraries' symbols globally. */
    const int flags = RTLD_NOW | RTLD_GLOBAL;
    void *library = dlopen(file, flags);
    if (!library) {
        error_set(error, "%s; install it, or add its folder to LD_LIBRARY_PATH", dlerror());
        library = folder[0] ? dlopen(path_in(folder, file), flags) : NULL;
    }
    for (size_t i = 0; library && names[i]; i++) {
        bool is_optional = names[i][0] == '?';
        void *address = dlsym(library, names[i] + is_optional);
        memcpy((char *)pointers + i * sizeof address, &address, sizeof address);
        if (!address && !is_optional) {
            error_set(error, "%s is too old: it lacks %s", file, names[i]);
            return NULL;
        }
    }
    return library;
}
