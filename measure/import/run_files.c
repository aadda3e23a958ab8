#include "measure/import/run_files.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

const char *const run_files[] = {MEASUREMENTS_FILE, RECORD_FILE,   BASE_FILE,
                                 SYSTEM_FILE,       MPI_BASE_FILE, MPI_SYSTEM_FILE};

bool is_beside_timings_of_a_run(const char *path)
{
    const char *slash = strrchr(path, '/');
    const char *name = slash ? slash + 1 : path;
    char timings[PATH_MAX];
    snprintf(timings, sizeof timings, "%.*s" MEASUREMENTS_FILE, (int)(name - path), path);
    for (int i = 0; i < RUN_FILE_COUNT; i++)
        if (strcmp(name, run_files[i]) == 0)
            return strcmp(name, MEASUREMENTS_FILE) != 0 && access(timings, F_OK) == 0;
    return false;
}
