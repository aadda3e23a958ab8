#include "measure/support/inputs.h"

#include "measure/support/allocate.h"
#include "measure/support/errors.h"
#include "measure/support/names.h"
#include "measure/support/units.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_noting;
static name_list noted;

static short_text identity_of(const struct stat *file)
{
    return short_format("%jx:%jx", (uintmax_t)file->st_dev, (uintmax_t)file->st_ino);
}

void inputs_start_noting(void)
{
    is_noting = true;
}

void input_note(const char *path)
{
    struct stat file;
    if (is_noting &&
        (strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, &file) : stat(path, &file)) == 0 &&
        S_ISREG(file.st_mode))
        name_list_position(&noted, identity_of(&file).text);
}

void input_note_model(const char *path)
{
    char within[PATH_MAX];
    snprintf(within, sizeof within, "%s/config.json", path);
    input_note(within);
    input_note(path);
}

void inputs_forget(void)
{
    name_list_clear(&noted);
}

bool is_input(const char *path)
{
    struct stat file;
    return stat(path, &file) == 0 && name_list_has(&noted, identity_of(&file).text);
}

FILE *input_open(const char *path, model_error *error)
{
    input_note(path);
    FILE *file = strcmp(path, "-") == 0 ? stdin : fopen(path, "rb");
    if (!file)
        error_set(error, "%s: %s", path, strerror(errno));
    return file;
}

void input_close(FILE *file)
{
    if (file != stdin)
        fclose(file);
}

const char *input_name(const char *path)
{
    return strcmp(path, "-") == 0 ? "standard input" : path;
}

const char *why_not_text(const char *first_bytes, size_t count)
{
    static const struct {
        const char *magic;
        const char *advice;
    } packings[] = {
        {"\x1f\x8b", "the file is compressed; pipe it through zcat, and pass -"},
        {"\xfd\x37zXZ", "the file is compressed; pipe it through xzcat, and pass -"},
        {"\x28\xb5\x2f\xfd", "the file is compressed; pipe it through zstdcat, and pass -"},
        {"BZh", "the file is compressed; pipe it through bzcat, and pass -"},
        {"PK\3\4", "this is a workbook or a zip file; save it as CSV, or unpack it"},
    };
    for (size_t i = 0; i < COUNT_OF(packings); i++) {
        size_t length = strlen(packings[i].magic);
        if (count >= length && memcmp(first_bytes, packings[i].magic, length) == 0)
            return packings[i].advice;
    }
    int nuls = 0; /* a log may hold a stray one or two */
    for (size_t i = 0; i < count; i++)
        nuls += first_bytes[i] == '\0';
    return nuls > 2 ? "the file is UTF-16 or binary; save it as UTF-8 text" : NULL;
}
