#include "measure/text/input_file.h"

#include "measure/support/inputs.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>

#define MAX_INPUT_BYTES  (INT64_C(2) << 30)
#define MAX_WARNINGS     20
#define MAX_FOLDER_DEPTH 32
#define SNIFFED_BYTES    512

static const char too_large[] = "the file is larger than the limit of 2 GiB";

typedef struct input_walk {
    input_visitor *visit;
    void *context;
    bool failed;
    model_error *error;
} input_walk;

static model_error with_location(const input_file *input, long line, model_error message)
{
    if (line > 0)
        error_prefix(&message, "%s:%ld: ", input->name, line);
    else
        error_prefix(&message, "%s: ", input->name);
    return message;
}

void input_warn(input_file *input, long line, const char *format, ...)
{
    if (input->failed || input->warnings++ >= MAX_WARNINGS)
        return;
    model_error warning;
    FORMAT_INTO(warning.message, sizeof warning.message, format);
    warn_user("%s", with_location(input, line, warning).message);
}

bool input_fail(input_file *input, long line, const char *format, ...)
{
    if (input->failed)
        return false;
    FORMAT_INTO(input->error.message, sizeof input->error.message, format);
    input->error = with_location(input, line, input->error);
    input->failed = true;
    return false;
}

void input_reject(input_file *input, const char *cause)
{
    input->is_skipped = true;
    if (input->in_folder)
        input_warn(input, 0, "skipped: %s", cause);
    else
        input_fail(input, 0, "%s", cause);
}

/* Parsers may rewind, so a pipe is copied to a temporary file, unless it is not text. */
static FILE *copy_of_pipe(input_file *input, FILE *pipe)
{
    FILE *copy = tmpfile();
    char block[1 << 16];
    size_t count = 0;
    int64_t total_bytes = 0;
    while (copy != NULL && !ferror(copy) && total_bytes <= MAX_INPUT_BYTES &&
           (count = fread(block, 1, sizeof block, pipe)) > 0) {
        total_bytes += (int64_t)fwrite(block, 1, count, copy);
        if (total_bytes == (int64_t)count && why_not_text(block, MIN(count, SNIFFED_BYTES)))
            break;
    }
    if (copy == NULL || fflush(copy) != 0 || ferror(copy))
        input_fail(input, 0, "cannot keep a temporary copy: %s", strerror(errno));
    else if (ferror(pipe))
        input_fail(input, 0, "%s", strerror(errno));
    else if (total_bytes > MAX_INPUT_BYTES)
        input_fail(input, 0, "%s", too_large);
    return copy;
}

static void visit_if_text(input_walk *walk, input_file *input)
{
    char first_bytes[SNIFFED_BYTES];
    rewind(input->stream);
    size_t count = fread(first_bytes, 1, sizeof first_bytes, input->stream);
    const char *cause = count > 0 ? why_not_text(first_bytes, count) : "the file is empty";
    if (ferror(input->stream))
        input_fail(input, 0, "%s", strerror(errno));
    else if (cause != NULL)
        input_reject(input, cause);
    else
        walk->visit(input, walk->context);
}

static void visit_stream(input_walk *walk, input_file *input, FILE *stream)
{
    struct stat status;
    bool is_seekable =
        fstat(fileno(stream), &status) == 0 && S_ISREG(status.st_mode) && ftell(stream) == 0;
    input->stream = is_seekable ? stream : copy_of_pipe(input, stream);
    if (is_seekable && status.st_size > MAX_INPUT_BYTES)
        input_reject(input, too_large);
    else if (!input->failed)
        visit_if_text(walk, input);
    if (!is_seekable && input->stream != NULL)
        fclose(input->stream);
}

/* A file that is skipped in a folder is no input: it may be this command's last output. */
static void visit_file(input_walk *walk, input_file *input, const char *path)
{
    FILE *stream = strcmp(path, "-") == 0 ? stdin : fopen(path, "rb");
    if (stream == NULL) {
        input_fail(input, 0, "%s", strerror(errno));
        return;
    }
    visit_stream(walk, input, stream);
    input_close(stream);
    if (!input->in_folder || !input->is_skipped)
        input_note(path);
    if (input->warnings > MAX_WARNINGS)
        warn_user("%s: %d more warnings", input->name, input->warnings - MAX_WARNINGS);
}

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

static void visit_path(input_walk *walk, const char *path, int depth);

static void visit_folder(input_walk *walk, input_file *folder, int depth)
{
    struct dirent **entries = NULL;
    int count = scandir(folder->name, &entries, is_visible, alphasort);
    if (count < 0)
        input_fail(folder, 0, "%s", strerror(errno));
    else if (count == 0)
        input_reject(folder, "the folder is empty");
    const char *slash = folder->name[strlen(folder->name) - 1] == '/' ? "" : "/";
    for (int i = 0; i < count; i++) {
        char path[PATH_MAX + 1 + NAME_MAX];
        snprintf(path, sizeof path, "%s%s%s", folder->name, slash, entries[i]->d_name);
        visit_path(walk, path, depth + 1);
        free(entries[i]);
    }
    free(entries);
}

/* A link to a folder is followed only if the user named it, so that the walk cannot loop. */
static void visit_path(input_walk *walk, const char *path, int depth)
{
    input_file input = {.name = input_name(path), .in_folder = depth > 0};
    struct stat status;
    bool exists = strcmp(path, "-") != 0 && stat(path, &status) == 0;
    struct stat link;
    bool is_link = exists && lstat(path, &link) == 0 && S_ISLNK(link.st_mode);
    if (depth > MAX_FOLDER_DEPTH)
        input_fail(&input, 0, "more than %d folders deep", MAX_FOLDER_DEPTH);
    else if (exists && S_ISDIR(status.st_mode) && (depth == 0 || !is_link))
        visit_folder(walk, &input, depth);
    else if (depth == 0 || (exists && S_ISREG(status.st_mode)))
        visit_file(walk, &input, path);
    else
        input_reject(&input, "not a plain file or folder");
    if (!input.failed)
        return;
    if (walk->failed)
        notify(NOTICE_ERROR, walk->error->message);
    walk->failed = true;
    *walk->error = input.error;
}

bool inputs_visit(char *const *paths, size_t count, input_visitor *visit, void *context,
                  model_error *error)
{
    input_walk walk = {.visit = visit, .context = context, .error = error};
    for (size_t i = 0; i < count; i++)
        visit_path(&walk, paths[i], 0);
    return !walk.failed;
}
