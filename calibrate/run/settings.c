#include "run/settings.h"

#include "measure/support/allocate.h"
#include "measure/support/json_values.h"

#include <ctype.h>
#include <limits.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

extern char **environ;

static const int CONF_FILE_VERSION = 22300; /* the first that reads NCCL_CONF_FILE */

static json_t *settings;

/* Takes "NAME=value" as it stands, with no trimming or quoting. A name's first value stays. */
static void add_setting(const char *line)
{
    static const char *const prefixes[] = {"NCCL_",
                                           "RCCL_",
                                           "HSA_",
                                           "CUDA_VISIBLE_DEVICES=",
                                           "HIP_VISIBLE_DEVICES=",
                                           "ROCR_VISIBLE_DEVICES="};
    size_t length = strcspn(line, "=");
    for (size_t i = 0; line[length] && i < COUNT_OF(prefixes); i++)
        if (strncmp(line, prefixes[i], strlen(prefixes[i])) == 0 &&
            !json_object_getn(settings, line, length))
            json_object_setn_new(settings, line, length, json_text(line + length + 1));
}

/* Such a line may be meant otherwise than NCCL takes it, as with "export", quotes or a CRLF. */
static bool is_suspect(const char *line)
{
    bool has_setting = line[0] != '#' && strstr(line, "CCL_");
    return has_setting && (!isupper((unsigned char)line[0]) || strpbrk(line, " \t\r\"'"));
}

PRINTF_LIKE(2) static void add_file(record *results, const char *path_format, ...)
{
    char path[PATH_MAX];
    FORMAT_INTO(path, sizeof path, path_format);
    FILE *file = fopen(path, "r");
    if (!file)
        return;
    char line[4096];
    for (int number = 1; fgets(line, sizeof line, file); number++) {
        line[strcspn(line, "\n")] = '\0';
        if (is_suspect(line))
            record_warning(results,
                           "%s:%d: NCCL reads a bare NAME=value, and takes any space, quote, byte "
                           "order mark or Windows line end as part of it",
                           path, number);
        add_setting(line);
    }
    fclose(file);
}

void settings_read(const char *library, int version, record *results)
{
    settings_free();
    settings = must_have(json_object());
    for (char **variable = environ; *variable; variable++)
        add_setting(*variable);
    const char *named_file = getenv("NCCL_CONF_FILE");
    const struct passwd *user = getpwuid(getuid()); /* NCCL does not look at $HOME */
    if (named_file && *named_file && (version == 0 || version >= CONF_FILE_VERSION))
        add_file(results, "%s", named_file);
    else if (user)
        add_file(results, "%s/.%s.conf", user->pw_dir, library);
    add_file(results, "/etc/%s.conf", library);
}

void settings_free(void)
{
    json_decref(settings);
    settings = NULL;
}

const char *setting_text(const char *name)
{
    return json_string_value(json_object_get(settings, name));
}

long long setting_number(const char *name)
{
    const char *text = setting_text(name);
    char *end = NULL;
    long long number = text ? strtoll(text, &end, 0) : 0;
    return end != text ? number : SETTING_UNSET;
}

json_t *settings_to_json(void)
{
    return json_deep_copy(settings);
}
