#include "run/folder.h"

#include "measure/support/allocate.h"
#include "measure/support/errors.h"
#include "measure/systems/lineage.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

file_path path_in(const char *folder, const char *file)
{
    file_path path;
    bool has_slash = folder[0] && folder[strlen(folder) - 1] == '/';
    snprintf(path.text, sizeof path.text, "%s%s%s", folder, has_slash ? "" : "/", file);
    return path;
}

/* Inside single quotes, a quote is written as '\''. */
file_path shell_word(const char *path)
{
    file_path word = {""};
    bool is_plain = true;
    for (const char *letter = path; *letter; letter++)
        is_plain &= isalnum((unsigned char)*letter) || strchr("+,-./:@_", *letter);
    FILE *out = must_have(fmemopen(word.text, sizeof word.text - 1, "w"));
    fputs(is_plain ? "" : "'", out);
    for (const char *letter = path; *letter; letter++)
        fprintf(out, *letter == '\'' ? "'\\%c'" : "%c", *letter);
    fputs(is_plain ? "" : "'", out);
    fclose(out);
    return word;
}

bool folder_is_free(const char *folder, bool force, const model_system *base, model_error *error)
{
    if (strlen(folder) + sizeof "/" MEASUREMENTS_FILE > PATH_MAX)
        return error_set(error, "the path of --output is too long");
    for (size_t i = 0; i < COUNT_OF(run_files); i++) {
        file_path path = path_in(folder, run_files[i]);
        if (base && lineage_has_file(base, path.text))
            return error_set(error, "%s is the base or a file that it needs; name another --output",
                             path.text);
        if (!force && access(path.text, F_OK) == 0)
            return error_set(error, "%s exists; name another --output, or pass --force", path.text);
    }
    return true;
}

bool folder_make_ready(const char *folder, model_error *error)
{
    file_path path = path_in(folder, "");
    for (char *slash = strchr(path.text + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdir(path.text, 0777) != 0 && errno != EEXIST)
            return error_set(error, "cannot make the folder %s: %s", path.text, strerror(errno));
        *slash = '/';
    }
    for (size_t i = 0; i < COUNT_OF(run_files); i++)
        if (unlink(path_in(folder, run_files[i]).text) != 0 && errno != ENOENT)
            return error_set(error, "cannot write in %s: %s", folder, strerror(errno));
    return true;
}
