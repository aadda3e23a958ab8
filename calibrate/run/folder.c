#include "run/folder.h"

#include "measure/support/allocate.h"
#include "measure/systems/lineage.h"
#include "measure/text/line_words.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* These are hidden, so that commands which read a whole folder see only the current run. */
#define LOCK_FILE    ".lock"
#define CURRENT_LINK ".current"
#define DRAFT_LINK   ".link"

static const size_t MAX_INNER_PATH_BYTES = 80; /* what a run adds to the path of its folder */

const char *path_in(const char *folder, const char *file)
{
    return lasting_text("%s%s%s", folder, ends_with(folder, "/") ? "" : "/", file);
}

/* Inside single quotes, a quote is written as '\''. */
const char *shell_word(const char *path)
{
    bool is_plain = true;
    for (const char *letter = path; *letter; letter++)
        is_plain &= isalnum((unsigned char)*letter) || strchr("+,-./:@_", *letter);
    const char *quoted = "";
    for (const char *quote; (quote = strchr(path, '\'')); path = quote + 1)
        quoted = lasting_text("%s%.*s'\\''", quoted, (int)(quote - path), path);
    return is_plain ? path : lasting_text("'%s%s'", quoted, path);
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
        const char *file = path_in(path, run_files[i]);
        if (base && lineage_has_file(base, file))
            return error_set(error, "%s is the base or a file that it needs; name another --output",
                             file);
        if (!force && exists(file))
            return error_set(error, "%s exists; name another --output, or pass --force", file);
    }
    return true;
}

static bool make_folders(const char *folder, model_error *error)
{
    const char *path = path_in(folder, "");
    for (const char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        const char *parent = lasting_text("%.*s", (int)(slash - path), path);
        if (mkdir(parent, 0777) != 0 && errno != EEXIST)
            return error_set(error, "cannot make the folder %s: %s", parent, strerror(errno));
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
    int lock = open(path_in(path, LOCK_FILE), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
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
    unlink(path_in(self->path, LOCK_FILE));
    close(self->lock);
    if (self->is_new)
        rmdir(self->path); /* which fails unless it is empty */
}

/* Makes a folder such as ".replaced-20260131-120000-1" in `parent`. NULL on failure. */
static const char *make_dated_folder(const char *parent, const char *kind)
{
    char date[24];
    strftime(date, sizeof date, "%Y%m%d-%H%M%S", gmtime(&(time_t){time(NULL)}));
    for (int number = 1;; number++) {
        const char *path = path_in(parent, lasting_text(".%s-%s-%d", kind, date, number));
        if (mkdir(path, 0777) == 0)
            return path;
        if (errno != EEXIST)
            return NULL;
    }
}

bool folder_begin(run_folder *self, model_error *error)
{
    bool is_free = folder_is_free(self->path, false, NULL, NULL);
    self->work = is_free ? self->path : make_dated_folder(self->path, "unfinished");
    return self->work || fail_to_write(self->path, error);
}

bool folder_has_earlier_run(const run_folder *self)
{
    return self->work != self->path;
}

/* Makes `name` a symbolic link in one step, whatever it was before. */
static bool point(const char *folder, const char *name, const char *target)
{
    const char *draft = path_in(folder, DRAFT_LINK);
    unlink(draft);
    return symlink(target, draft) == 0 && rename(draft, path_in(folder, name)) == 0;
}

/* No call renames several files at once. So each name first becomes a link through CURRENT_LINK to
 * its own old contents, and one rename of that link then switches them all. */
static bool switch_through_links(const run_folder *self, const char *earlier)
{
    for (size_t i = 0; i < COUNT_OF(run_files); i++)
        if (linkat(AT_FDCWD, path_in(self->path, run_files[i]), AT_FDCWD,
                   path_in(earlier, run_files[i]), AT_SYMLINK_FOLLOW) != 0 &&
            errno != ENOENT)
            return false;
    bool ok = point(self->path, CURRENT_LINK, strrchr(earlier, '/') + 1);
    for (size_t i = 0; ok && i < COUNT_OF(run_files); i++)
        if (exists(path_in(earlier, run_files[i])) || exists(path_in(self->work, run_files[i])))
            ok = point(self->path, run_files[i], path_in(CURRENT_LINK, run_files[i]));
    return ok && point(self->path, CURRENT_LINK, strrchr(self->work, '/') + 1);
}

static bool move_files(const char *from, const char *to)
{
    for (size_t i = 0; i < COUNT_OF(run_files); i++) {
        const char *source = path_in(from, run_files[i]);
        const char *target = path_in(to, run_files[i]);
        if (exists(source) ? rename(source, target) != 0 : unlink(target) != 0 && errno != ENOENT)
            return false;
    }
    return true;
}

const char *folder_replace_run(const run_folder *self, model_error *error)
{
    const char *current = path_in(self->path, CURRENT_LINK);
    const char *earlier = make_dated_folder(self->path, "replaced");
    /* On a file system without links, the files can only be moved one by one. */
    bool ok = earlier && (switch_through_links(self, earlier) ||
                          (!exists(current) && move_files(self->path, earlier)));
    if (!ok || !move_files(self->work, self->path)) {
        fail_to_write(self->path, error);
        error_append(error, "; the new run is in %s", self->work);
        return NULL;
    }
    unlink(current);
    rmdir(self->work);
    return earlier;
}
