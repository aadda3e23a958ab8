#include "run/folder.h"

#include "measure/support/allocate.h"
#include "measure/support/errors.h"
#include "measure/systems/lineage.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* These are hidden, so that commands which read a whole folder see only the current run. */
#define LOCK_FILE    ".lock"
#define CURRENT_LINK ".current"
#define DRAFT_LINK   ".link"

enum {
    MAX_INNER_PATH_BYTES = 80
};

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

static bool exists(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0;
}

static bool fail_to_write(const char *folder, model_error *error)
{
    return error_set(error, "cannot write in %s: %s", folder, strerror(errno));
}

bool folder_is_free(const char *path, bool force, const model_system *base, model_error *error)
{
    for (size_t i = 0; i < COUNT_OF(run_files); i++) {
        file_path file = path_in(path, run_files[i]);
        if (base && lineage_has_file(base, file.text))
            return error_set(error, "%s is the base or a file that it needs; name another --output",
                             file.text);
        if (!force && exists(file.text))
            return error_set(error, "%s exists; name another --output, or pass --force", file.text);
    }
    return true;
}

static bool make_folders(const char *folder, model_error *error)
{
    file_path path = path_in(folder, "");
    for (char *slash = strchr(path.text + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdir(path.text, 0777) != 0 && errno != EEXIST)
            return error_set(error, "cannot make the folder %s: %s", path.text, strerror(errno));
        *slash = '/';
    }
    return true;
}

/* The kernel drops the lock of a run that is killed, so none goes stale. */
bool folder_claim(run_folder *self, const char *path, model_error *error)
{
    if (strlen(path) + MAX_INNER_PATH_BYTES > PATH_MAX)
        return error_set(error, "the path of --output is too long");
    bool is_new = !exists(path);
    if (!make_folders(path, error))
        return false;
    int lock = open(path_in(path, LOCK_FILE).text, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (lock < 0)
        return fail_to_write(path, error);
    int failure = flock(lock, LOCK_EX | LOCK_NB) == 0 ? 0 : errno;
    /* A run that has just ended may have removed the file that is now locked. */
    struct stat status;
    if (failure == EWOULDBLOCK || (fstat(lock, &status) == 0 && status.st_nlink == 0)) {
        close(lock);
        return error_set(error, "another run is using %s; wait for it, or name another --output",
                         path);
    }
    if (failure)
        warn_user("cannot lock %s (%s), so start no other run in it", path, strerror(failure));
    *self = (run_folder){path, .lock = lock, .is_new = is_new};
    return true;
}

void folder_release(run_folder *self)
{
    if (!self->path)
        return;
    unlink(path_in(self->path, LOCK_FILE).text);
    close(self->lock);
    if (self->is_new)
        rmdir(self->path); /* which fails unless it is empty */
}

/* Makes a folder such as ".replaced-20260131-120000-1" in `parent`. */
static bool make_dated_folder(const char *parent, const char *kind, file_path *made)
{
    char date[24];
    struct tm parts;
    strftime(date, sizeof date, "%Y%m%d-%H%M%S", gmtime_r(&(time_t){time(NULL)}, &parts));
    for (int number = 1;; number++) {
        char name[MAX_INNER_PATH_BYTES];
        snprintf(name, sizeof name, ".%s-%s-%d", kind, date, number);
        *made = path_in(parent, name);
        if (mkdir(made->text, 0777) == 0)
            return true;
        if (errno != EEXIST)
            return false;
    }
}

bool folder_begin(run_folder *self, model_error *error)
{
    snprintf(self->work.text, sizeof self->work.text, "%s", self->path);
    self->replaces_a_run = !folder_is_free(self->path, false, NULL, error);
    return !self->replaces_a_run || make_dated_folder(self->path, "unfinished", &self->work) ||
           fail_to_write(self->path, error);
}

/* Makes `name` a symbolic link in one step, whatever it was before. */
static bool point(const char *folder, const char *name, const char *target)
{
    file_path draft = path_in(folder, DRAFT_LINK);
    unlink(draft.text);
    return symlink(target, draft.text) == 0 && rename(draft.text, path_in(folder, name).text) == 0;
}

static bool point_current_at(const char *folder, const file_path *inner)
{
    return point(folder, CURRENT_LINK, strrchr(inner->text, '/') + 1);
}

/* No call renames several files at once. So each name first becomes a link through CURRENT_LINK to
 * its own old contents, and one rename of that link then switches them all. */
static bool switch_through_links(const run_folder *self, const file_path *earlier)
{
    for (size_t i = 0; i < COUNT_OF(run_files); i++)
        if (linkat(AT_FDCWD, path_in(self->path, run_files[i]).text, AT_FDCWD,
                   path_in(earlier->text, run_files[i]).text, AT_SYMLINK_FOLLOW) != 0 &&
            errno != ENOENT)
            return false;
    bool ok = point_current_at(self->path, earlier);
    for (size_t i = 0; ok && i < COUNT_OF(run_files); i++)
        if (exists(path_in(earlier->text, run_files[i]).text) ||
            exists(path_in(self->work.text, run_files[i]).text))
            ok = point(self->path, run_files[i], path_in(CURRENT_LINK, run_files[i]).text);
    return ok && point_current_at(self->path, &self->work);
}

static bool move_files(const char *from, const char *to)
{
    for (size_t i = 0; i < COUNT_OF(run_files); i++) {
        file_path source = path_in(from, run_files[i]);
        file_path target = path_in(to, run_files[i]);
        if (exists(source.text) ? rename(source.text, target.text) != 0
                                : unlink(target.text) != 0 && errno != ENOENT)
            return false;
    }
    return true;
}

bool folder_replace_run(const run_folder *self, file_path *earlier, model_error *error)
{
    /* On a file system without links, the files can only be moved one by one. */
    bool ok =
        make_dated_folder(self->path, "replaced", earlier) &&
        (switch_through_links(self, earlier) || (!exists(path_in(self->path, CURRENT_LINK).text) &&
                                                 move_files(self->path, earlier->text))) &&
        move_files(self->work.text, self->path);
    if (!ok)
        return fail_to_write(self->path, error) ||
               error_append(error, "; the new run is in %s", self->work.text);
    unlink(path_in(self->path, CURRENT_LINK).text);
    rmdir(self->work.text);
    return true;
}
