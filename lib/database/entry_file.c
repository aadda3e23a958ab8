#include "entry_file.h"

#include "document.h"
#include "error.h"
#include "schema.h"
#include "spelling.h"
#include "stock.h"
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

/* Turns "links/ib-ndr" into "ib-ndr". NULL if the file is in another part's folder. */
static const char *name_in_folder(const stock_file *file, model_part part)
{
    const char *folder = part_folder(part);
    bool is_inside = folder && strncmp(file->entry, folder, strlen(folder)) == 0;
    return is_inside ? file->entry + strlen(folder) + 1 : NULL;
}

static const stock_file *stock_find(model_part part, const char *name)
{
    for (const stock_file *file = stock_files; file->entry; file++)
        if (name_in_folder(file, part) && same_word(name_in_folder(file, part), name))
            return file;
    return NULL;
}

const char *model_stock_name(model_part part, size_t index)
{
    for (const stock_file *file = stock_files; file->entry; file++)
        if (name_in_folder(file, part) && index-- == 0)
            return name_in_folder(file, part);
    return NULL;
}

static bool is_path(const char *name)
{
    const char *suffix = strrchr(name, '.');
    return strchr(name, '/') ||
           (suffix && (same_word(suffix, ".yaml") || same_word(suffix, ".yml")));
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

static model_status read_path(entry_file *file, const char *path, model_error *error)
{
    file->label = file->path = strdup(path);
    file->real_path = realpath(path, NULL);
    if (!file->path)
        return FAIL_NO_MEMORY(error);
    char *bytes = NULL;
    model_status status = read_up_to(path, DOCUMENT_MAX_BYTES, &bytes, &file->length_bytes, error);
    file->yaml = file->buffer = bytes;
    return status;
}

static model_status read_beside_parent(entry_file *file, const char *path, model_error *error)
{
    const char *parent_path = file->parent && path[0] != '/' ? file->parent->path : NULL;
    const char *slash = parent_path ? strrchr(parent_path, '/') : NULL;
    char joined[PATH_MAX];
    int length =
        snprintf(joined, sizeof joined, "%.*s%s", slash ? (int)(slash + 1 - parent_path) : 0,
                 slash ? parent_path : "", path);
    return length < PATH_MAX ? read_path(file, joined, error)
                             : unreadable(path, ENAMETOOLONG, error);
}

static bool is_open_already(const entry_file *chain, const char *real_path)
{
    for (; chain && real_path; chain = chain->parent)
        if (chain->real_path && strcmp(chain->real_path, real_path) == 0)
            return true;
    return false;
}

/* Skips the files that are being read, so that a user's dgx-h100.yaml can extend the stock
 * dgx-h100. */
static bool is_usable(const char *path, const entry_file *being_read)
{
    struct stat info;
    char real_path[PATH_MAX];
    return stat(path, &info) == 0 && !S_ISDIR(info.st_mode) &&
           !is_open_already(being_read, realpath(path, real_path));
}

/* Tries FOLDER/links/NAME.yaml, FOLDER/NAME.yaml and the same with .yml, folder by folder. Software
 * such as a kernel is loaded without being named, so it is sought only in its own subfolder. */
static bool find_on_search_path(model_part part, const char *name, const entry_file *being_read,
                                char *path)
{
    int form_count = section_software(part_section(part)) ? 2 : 4;
    const char *folders = getenv("FLITWISE_PATH");
    while (folders && *(folders += strspn(folders, ":"))) {
        int length = (int)strcspn(folders, ":");
        for (int form = 0; form < form_count; form++) {
            bool nested = form < 2;
            int written = snprintf(path, PATH_MAX, "%.*s/%s%s%s.%s", length, folders,
                                   nested ? part_folder(part) : "", nested ? "/" : "", name,
                                   form % 2 ? "yml" : "yaml");
            if (written < PATH_MAX && is_usable(path, being_read))
                return true;
        }
        folders += length;
    }
    return false;
}

static model_status unknown_name(model_part part, const char *name, model_error *error)
{
    suggestion nearest = suggestion_for(name);
    for (size_t i = 0; model_stock_name(part, i); i++)
        suggestion_offer(&nearest, model_stock_name(part, i));
    error_set(error, "unknown %s \"%.100s\"", part_words[part], name);
    if (!suggestion_append(&nearest, error))
        error_append(error, "; a file's path needs a slash or .yaml");
    return MODEL_ERROR_NOT_FOUND;
}

/* Looks in FLITWISE_PATH and then in the stock database. A name within a stock entry skips the
 * path, so that a user's files cannot silently change a preset. */
static model_status find_by_name(entry_file *file, model_part part, const char *name,
                                 model_error *error)
{
    const stock_file *stock = stock_find(part, name);
    bool from_stock = file->parent && file->parent->is_stock;
    char path[PATH_MAX];
    if (!from_stock && find_on_search_path(part, name, stock ? file->parent : NULL, path))
        return read_path(file, path, error);
    if (!stock)
        return unknown_name(part, name, error);
    file->label = stock->entry;
    file->yaml = stock->yaml;
    file->length_bytes = stock->length_bytes;
    file->is_stock = true;
    return MODEL_OK;
}

static model_status check_extends_chain(const entry_file *file, model_error *error)
{
    if (is_open_already(file->parent, file->real_path))
        return REJECT(error, "a cycle of extends: %.400s is already being read", file->label);
    int length = 0;
    for (const entry_file *link = file; link; link = link->parent)
        length++;
    if (length > MAX_EXTENDS_DEPTH)
        return REJECT(error, "a chain of more than %d extends", MAX_EXTENDS_DEPTH);
    return MODEL_OK;
}

model_status entry_file_open(entry_file *file, model_part part, const char *name_or_path,
                             const entry_file *parent, model_error *error)
{
    *file = (entry_file){.parent = parent, .migration = parent ? parent->migration : NULL};
    model_status status = is_path(name_or_path) ? read_beside_parent(file, name_or_path, error)
                                                : find_by_name(file, part, name_or_path, error);
    return status == MODEL_OK ? check_extends_chain(file, error) : status;
}

void entry_file_close(entry_file *file)
{
    free(file->path);
    free(file->real_path);
    free(file->buffer);
}
