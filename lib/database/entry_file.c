#include "entry_file.h"

#include "error.h"
#include "models/arithmetic.h"
#include "spelling.h"
#include "words.h"

#include <errno.h>
#include <limits.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum {
    MAX_EXTENDS_DEPTH = 16
};

const char *part_folder(model_part part)
{
    static const char *const folders[] = {"systems",    "links",   "accelerators", "libraries",
                                          "frameworks", "kernels", "engines"};
    return (unsigned)part < COUNT_OF(folders) ? folders[part] : NULL;
}

const char *model_stock_name(model_part part, size_t index)
{
    for (const stock_file *file = stock_files; part_folder(part) && file->entry; file++)
        if (strcmp(file->folder, part_folder(part)) == 0 && index-- == 0)
            return file->name;
    return NULL;
}

static const stock_file *find_stock(const char *folder, const char *name)
{
    for (const stock_file *file = stock_files; file->entry; file++)
        if (strcmp(file->folder, folder) == 0 && same_word(file->name, name))
            return file;
    return NULL;
}

static document *read_stock(draft *state, const stock_file *stock, const document *parent,
                            model_error *error)
{
    document *file = document_create(&state->memory, stock->entry, parent, error);
    if (!file)
        return NULL;
    file->is_stock = true;
    const char *yaml = (const char *)stock->yaml;
    return document_parse(&state->memory, file, yaml, stock->length_bytes, error) ? file : NULL;
}

document *migration_file_read(draft *state, model_error *error)
{
    return read_stock(state, find_stock("migrations", "0.1"), NULL, error);
}

static model_status unreadable(const char *path, int cause, model_error *error)
{
    locale_t c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!c_locale)
        return FAIL_NO_MEMORY(error);
    error_set(error, "cannot read %.600s: %s", path, strerror_l(cause, c_locale));
    freelocale(c_locale);
    return MODEL_ERROR_NOT_FOUND;
}

model_status read_up_to(const char *path, size_t limit_bytes, char **bytes, size_t *length_bytes,
                        model_error *error)
{
    *bytes = malloc(limit_bytes + 1);
    if (!*bytes)
        return FAIL_NO_MEMORY(error);
    FILE *stream = fopen(path, "rb");
    if (!stream)
        return unreadable(path, errno, error);
    *length_bytes = fread(*bytes, 1, limit_bytes + 1, stream);
    model_status status = ferror(stream) ? unreadable(path, errno, error) : MODEL_OK;
    (void)fclose(stream);
    return status;
}

static bool is_being_read(const char *path, const document *chain)
{
    char real_path[PATH_MAX];
    for (bool exists = realpath(path, real_path); exists && chain; chain = chain->parent)
        if (chain->real_path && strcmp(chain->real_path, real_path) == 0)
            return true;
    return false;
}

static document *read_path(draft *state, const char *path, const document *parent,
                           model_error *error)
{
    if (is_being_read(path, parent)) {
        error_set(error, "a cycle of extends: %.400s is already being read", path);
        return NULL;
    }
    char *yaml = NULL;
    size_t length_bytes = 0;
    model_status status = read_up_to(path, DOCUMENT_MAX_BYTES, &yaml, &length_bytes, error);
    state->lacks_file = status == MODEL_ERROR_NOT_FOUND;
    state->memory.out_of_memory |= status == MODEL_ERROR_MEMORY;
    document *file = status ? NULL : document_create(&state->memory, path, parent, error);
    char real_path[PATH_MAX];
    if (file) /* a pipe has no real path */
        file->real_path = arena_text(&state->memory, realpath(path, real_path) ? real_path : "");
    bool ok = file && document_parse(&state->memory, file, yaml, length_bytes, error);
    free(yaml);
    return ok ? file : NULL;
}

static document *read_beside_parent(draft *state, const char *path, const document *parent,
                                    model_error *error)
{
    const char *start = parent && parent->real_path && path[0] != '/' ? parent->label : "";
    const char *slash = strrchr(start, '/');
    char joined[PATH_MAX + 1]; /* a path that is cut short here is still too long to open */
    (void)snprintf(joined, sizeof joined, "%.*s%s", slash ? (int)(slash + 1 - start) : 0, start,
                   path);
    return read_path(state, joined, parent, error);
}

/* Tries FOLDER/links/NAME.yaml, FOLDER/NAME.yaml and the same with .yml, folder by folder. Software
 * such as a kernel is loaded without being named, so it is sought only in its own subfolder. */
static bool find_on_search_path(model_part part, const char *name, const document *skipped,
                                char *path)
{
    int form_count = is_software(part_section(part)) ? 2 : 4;
    const char *folders = getenv("FLITWISE_PATH");
    while (folders && *(folders += strspn(folders, ":"))) {
        int length = (int)strcspn(folders, ":");
        for (int form = 0; form < form_count; form++) {
            bool nested = form < 2;
            int written = snprintf(path, PATH_MAX, "%.*s/%s%s%s.%s", length, folders,
                                   nested ? part_folder(part) : "", nested ? "/" : "", name,
                                   form % 2 ? "yml" : "yaml");
            struct stat info;
            if (written < PATH_MAX && stat(path, &info) == 0 && !S_ISDIR(info.st_mode) &&
                !is_being_read(path, skipped))
                return true;
        }
        folders += length;
    }
    return false;
}

/* Looks in FLITWISE_PATH and then in the stock database. A name within a stock entry skips the
 * path, so that a user's files cannot silently change a preset. The files that are being read are
 * passed over, so that a user's dgx-h100.yaml can extend the stock dgx-h100. */
static document *read_by_name(draft *state, model_part part, const char *name,
                              const document *parent, model_error *error)
{
    const stock_file *stock = find_stock(part_folder(part), name);
    char path[PATH_MAX];
    if (!(parent && parent->is_stock) &&
        find_on_search_path(part, name, stock ? parent : NULL, path))
        return read_path(state, path, parent, error);
    if (stock)
        return read_stock(state, stock, parent, error);
    suggestion nearest = {.text = name};
    for (size_t i = 0; model_stock_name(part, i); i++)
        suggestion_offer(&nearest, model_stock_name(part, i));
    error_set(error, "unknown %s \"%.100s\"", part_words[part], name);
    if (!suggestion_append(&nearest, error))
        error_append(
            error, "; `flitwise list %s` shows the names, and a file's path needs a slash or .yaml",
            part_folder(part));
    state->lacks_file = true;
    return NULL;
}

document *entry_file_read(draft *state, model_part part, const char *name_or_path,
                          const document *parent, model_error *error)
{
    int depth = 0;
    for (const document *link = parent; link; link = link->parent)
        depth++;
    if (depth == MAX_EXTENDS_DEPTH) {
        error_set(error, "a chain of more than %d extends", MAX_EXTENDS_DEPTH);
        return NULL;
    }
    const char *suffix = strrchr(name_or_path, '.');
    bool is_yaml = suffix && (same_word(suffix, ".yaml") || same_word(suffix, ".yml"));
    return is_yaml || strchr(name_or_path, '/')
               ? read_beside_parent(state, name_or_path, parent, error)
               : read_by_name(state, part, name_or_path, parent, error);
}
