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
        library = folder[0] ? dlopen(path_in(folder, file).text, flags) : NULL;
    }
    bool has_all = true;
    for (size_t i = 0; library && names[i]; i++) {
        void *address = dlsym(library, names[i]);
        memcpy((char *)pointers + i * sizeof address, &address, sizeof address);
        if (has_all && !address)
            has_all = error_set(error, "%s is too old: it lacks %s", file, names[i]);
    }
    return has_all ? library : NULL;
}
