#include "common/whole_output.h"

#include "measure/support/allocate.h"
#include "measure/support/errors.h"
#include "measure/support/inputs.h"

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define BLOCK_BYTES (1 << 16)

static bool fail_to_write(const char *name, model_error *error)
{
    if (errno == EEXIST)
        return error_set(error, "%s exists; pass --force to replace it", name);
    return error_set(error, "cannot write %s: %s", name, strerror(errno));
}

static bool copy_stream(FILE *from, FILE *to)
{
    char block[BLOCK_BYTES];
    size_t count = 0;
    rewind(from);
    while (!ferror(to) && (count = fread(block, 1, sizeof block, from)) > 0)
        fwrite(block, 1, count, to);
    return !ferror(from) && fflush(to) == 0 && !ferror(to);
}

static bool copy_and_close(FILE *draft, FILE *file)
{
    if (file == NULL)
        return false;
    bool copied = copy_stream(draft, file) && (fsync(fileno(file)) == 0 || errno == EINVAL);
    return fclose(file) == 0 && copied;
}

/* The permissions of the file that is replaced, or else those of any new file. */
static mode_t permissions_for(const char *path)
{
    struct stat status;
    if (stat(path, &status) == 0)
        return status.st_mode & 0777;
    mode_t mask = umask(0);
    umask(mask);
    return 0666 & ~mask;
}

/* Unlike rename(), link() fails if the path has appeared meanwhile. Some file systems lack it. */
static bool move_into_place(const char *temporary, const char *path, bool force)
{
    if (!force && link(temporary, path) == 0)
        return true;
    return (force || errno != EEXIST) && rename(temporary, path) == 0;
}

static bool publish_file(FILE *draft, const char *path, bool force)
{
    size_t size = strlen(path) + sizeof ".XXXXXX";
    char *temporary = allocate(size, 1);
    snprintf(temporary, size, "%s.XXXXXX", path);
    int descriptor = mkstemp(temporary);
    bool published = false;
    if (descriptor >= 0) {
        fchmod(descriptor, permissions_for(path));
        published = copy_and_close(draft, fdopen(descriptor, "wb")) &&
                    move_into_place(temporary, path, force);
        int cause = errno;
        unlink(temporary);
        errno = cause;
    }
    free(temporary);
    return published;
}

/* A device or a pipe is written in place, and a symbolic link stays a link. */
static bool publish(FILE *draft, output_target target)
{
    struct stat status;
    if (stat(target.path, &status) == 0 && !S_ISREG(status.st_mode))
        return copy_and_close(draft, fopen(target.path, "wb"));
    char *resolved = realpath(target.path, NULL);
    bool published = publish_file(draft, resolved != NULL ? resolved : target.path, target.force);
    free(resolved);
    return published;
}

static bool can_publish(output_target target)
{
    struct stat status;
    if (stat(target.path, &status) == 0) {
        errno = S_ISDIR(status.st_mode) ? EISDIR : EEXIST;
        return S_ISREG(status.st_mode) ? target.force : !S_ISDIR(status.st_mode);
    }
    char *copy = must_have(strdup(target.path));
    bool writable = access(dirname(copy), W_OK) == 0;
    free(copy);
    return writable;
}

bool output_is_file(output_target target)
{
    return target.path != NULL && strcmp(target.path, "-") != 0;
}

bool output_check(output_target target, model_error *error)
{
    if (!output_is_file(target))
        return true;
    if (is_input(target.path))
        return error_set(error, "%s is an input of this command; name another output", target.path);
    return can_publish(target) || fail_to_write(target.path, error);
}

bool output_write_whole(output_target target, output_writer *writer, void *context,
                        model_error *error)
{
    bool to_file = output_is_file(target);
    const char *name = to_file ? target.path : "standard output";
    if (!output_check(target, error))
        return false;
    /* The draft has no name, so an interrupted command leaves nothing behind. */
    FILE *draft = tmpfile();
    if (draft == NULL)
        return fail_to_write("a temporary file", error);
    char buffer[BLOCK_BYTES];
    setvbuf(draft, buffer, _IOFBF, sizeof buffer);
    /* The writer may be what reads the inputs, so the target is checked again. */
    bool ok = writer(draft, context, error) && output_check(target, error);
    if (ok && (fflush(draft) != 0 || ferror(draft)))
        ok = fail_to_write("a temporary file", error);
    if (ok && !(to_file ? publish(draft, target) : copy_stream(draft, stdout)))
        ok = fail_to_write(name, error);
    fclose(draft);
    return ok;
}
