/* Sends reads of /sys to the folder "sys" in the working folder, which make_sysfs.sh writes. */
#define _GNU_SOURCE    /* NOLINT(bugprone-reserved-identifier): for RTLD_NEXT */
#undef _FORTIFY_SOURCE /* it would define realpath() inline */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *redirected(const char *path)
{
    return strncmp(path, "/sys/", 5) == 0 ? path + 1 : path;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's are reserved */
FILE *fopen(const char *path, const char *mode)
{
    __typeof__(fopen) *real = NULL;
    *(void **)&real = dlsym(RTLD_NEXT, "fopen");
    return real(redirected(path), mode);
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's are reserved */
char *realpath(const char *path, char *resolved)
{
    __typeof__(realpath) *real = NULL;
    *(void **)&real = dlsym(RTLD_NEXT, "realpath");
    return real(redirected(path), resolved);
}
