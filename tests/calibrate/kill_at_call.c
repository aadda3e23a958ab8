/* Kills the process just before its Nth call that changes a folder or saves a file, where N is
 * KILL_AT_CALL. With NO_LINKS set, the file system has no links. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for syscall() */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static void count_call(void)
{
    static long calls;
    const char *fatal_call = getenv("KILL_AT_CALL");
    if (fatal_call && ++calls == strtol(fatal_call, NULL, 10))
        raise(SIGKILL);
}

static int refuse(void)
{
    errno = EPERM;
    return -1;
}

#define COUNTED(...) (count_call(), (int)syscall(__VA_ARGS__))

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's are reserved */
int rename(const char *from, const char *to)
{
    return COUNTED(SYS_renameat2, AT_FDCWD, from, AT_FDCWD, to, 0);
}

int unlink(const char *path)
{
    return COUNTED(SYS_unlinkat, AT_FDCWD, path, 0);
}

int mkdir(const char *path, mode_t mode)
{
    return COUNTED(SYS_mkdirat, AT_FDCWD, path, mode);
}

int fsync(int file)
{
    return COUNTED(SYS_fsync, file);
}

int symlink(const char *target, const char *path)
{
    return getenv("NO_LINKS") ? refuse() : COUNTED(SYS_symlinkat, target, AT_FDCWD, path);
}

int linkat(int from_folder, const char *from, int to_folder, const char *to, int flags)
{
    return getenv("NO_LINKS") ? refuse()
                              : COUNTED(SYS_linkat, from_folder, from, to_folder, to, flags);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
