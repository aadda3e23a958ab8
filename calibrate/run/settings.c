#include "run/settings.h"

#include "measure/support/allocate.h"
#include "measure/support/json_values.h"

#include <limits.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

extern char **environ;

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

PRINTF_LIKE(1) static void add_file(const char *path_format, ...)
{
    char path[PATH_MAX];
    FORMAT_INTO(path, sizeof path, path_format);
    FILE *file = fopen(path, "r");
    if (!file)
        return;
    for (char line[4096]; fgets(line, sizeof line, file);) {
        line[strcspn(line, "\n")] = '\0';
        add_setting(line);
    }
    fclose(file);
}

void settings_read(const char *library)
{
    settings_free();
    settings = must_have(json_object());
    for (char **variable = environ; *variable; variable++)
        add_setting(*variable);
    const char *named_file = getenv("NCCL_CONF_FILE");
    const struct passwd *user = getpwuid(getuid()); /* NCCL does not look at $HOME */
    if (named_file && *named_file)
        add_file("%s", named_file);
    else if (user)
        add_file("%s/.%s.conf", user->pw_dir, library);
    add_file("/etc/%s.conf", library);
}

void settings_free(void)
{
    json_decref(settings);
    settings = NULL;
}

const char *setting_text(const char *name)
{
    return settings ? json_string_value(json_object_get(settings, name)) : getenv(name);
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
