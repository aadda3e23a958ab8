#include "run/settings.h"

#include "common/messages.h"
#include "measure/support/allocate.h"
#include "measure/text/line_words.h"
#include "run/record.h"

#include <ctype.h>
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
        if (starts_with(line, prefixes[i]) && !json_object_getn(settings, line, length))
            json_object_setn_new(settings, line, length, json_text(line + length + 1));
}

/* Such a line may be meant otherwise than NCCL takes it, as with "export", quotes or a CRLF. */
static bool is_suspect(const char *line)
{
    bool has_setting = line[0] != '#' && strstr(line, "CCL_");
    return has_setting && (!isupper((unsigned char)line[0]) || strpbrk(line, " \t\r\"'"));
}

static void add_file(const char *path)
{
    FILE *file = fopen(path, "r");
    if (!file)
        return;
    char line[4096];
    for (int number = 1; fgets(line, sizeof line, file); number++) {
        line[strcspn(line, "\n")] = '\0';
        if (is_suspect(line))
            record_warning("%s:%d: NCCL reads a bare NAME=value, and takes any space, quote, byte "
                           "order mark or Windows line end as part of it",
                           path, number);
        add_setting(line);
    }
    fclose(file);
}

void settings_read(const char *library, int version)
{
    json_decref(settings);
    settings = must_have(json_object());
    for (char **variable = environ; *variable; variable++)
        add_setting(*variable);
    const char *named_file = getenv("NCCL_CONF_FILE");
    const struct passwd *user = getpwuid(getuid()); /* NCCL does not look at $HOME */
    if (named_file && *named_file && (version == 0 || version >= CONF_FILE_VERSION))
        add_file(named_file);
    else if (user)
        add_file(lasting_text("%s/.%s.conf", user->pw_dir, library));
    add_file(lasting_text("/etc/%s.conf", library));
}

json_t *all_settings(void)
{
    return settings;
}

/* A sum, so that the order of the settings does not matter. */
uint64_t settings_hash(void)
{
    uint64_t sum = 0;
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach(settings, name, value)
    {
        const char *text = json_string_value(value);
        if (starts_with(name, "NCCL_") || starts_with(name, "RCCL_"))
            sum += word_hash((word){name, strlen(name)}) * word_hash((word){text, strlen(text)});
    }
    return sum;
}

static const char *setting_text(const char *name)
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

int setting_up_to(const char *name, int max, int otherwise)
{
    long long value = setting_number(name);
    return value >= 0 && value <= max ? (int)value : otherwise;
}

bool is_open_to_nccl(const port_facts *port)
{
    return nccl_hca_allows(setting_text("NCCL_IB_HCA"), port->device, port->number);
}

/* ---- Algorithms and protocols ------------------------------------------------------------- */

enum {
    RING = 1 << MODEL_ALGORITHM_RING,
    TREE = 1 << MODEL_ALGORITHM_TREE,
    NVLS = 1 << MODEL_ALGORITHM_NVLS | 1 << MODEL_ALGORITHM_NVLS_TREE,
    LL128 = 1 << MODEL_PROTOCOL_LL128,
    SIMPLE = 1 << MODEL_PROTOCOL_SIMPLE
};

static bool read_limits(choice_limits *self, model_vocabulary kind, const char *name, int version,
                        model_error *error)
{
    const char *text = setting_text(name);
    self->is_set = text && *text;
    for (model_op op = 0; op < (model_op)COLLECTIVE_OPS; op++)
        if (!nccl_allowed_choices(kind, NULL, version, op, &self->usual[op], error) ||
            !nccl_allowed_choices(kind, text, version, op, &self->allowed[op], error))
            return error_prefix(error, "%s=%.100s is not valid: ", name, text);
    return true;
}

bool choices_read(library_choices *self, int version, model_error *error)
{
    if (!read_limits(&self->algorithms, MODEL_WORDS_ALGORITHM, "NCCL_ALGO", version, error) ||
        !read_limits(&self->protocols, MODEL_WORDS_PROTOCOL, "NCCL_PROTO", version, error))
        return false;
    for (int op = 0; op < COLLECTIVE_OPS; op++) {
        if (setting_number("NCCL_NVLS_ENABLE") == 0)
            self->algorithms.allowed[op] &= ~(choice_set)NVLS;
        /* The other algorithms have no protocol but Simple. */
        if (self->algorithms.usual[op] & RING && !(self->protocols.allowed[op] & SIMPLE))
            self->algorithms.allowed[op] &= RING | TREE;
    }
    return true;
}

/* The choices that no operation may use. A system has one list for all operations, so it cannot
 * keep one of them from a choice that is left to another. */
static choice_set find_unused(const choice_limits *limits, const char *name)
{
    choice_set usual = 0;
    choice_set used = 0;
    for (int op = 0; op < COLLECTIVE_OPS; op++) {
        usual |= limits->usual[op];
        used |= limits->allowed[op];
    }
    for (int op = 0; op < COLLECTIVE_OPS; op++) {
        const char *op_name = model_word(MODEL_WORDS_OP, op);
        if (!limits->allowed[op])
            record_warning("%s is not timed, since %s allows nothing that it can use", op_name,
                           name);
        else if (used & limits->usual[op] & ~limits->allowed[op])
            record_warning("%s limits %s more than other operations, which a system file cannot "
                           "express; pass --algorithm or --protocol when you predict it",
                           name, op_name);
    }
    return usual & ~used;
}

/* Sends ignore NCCL_PROTO, and use LL and Simple. So only the ring and the tree lose those. */
static void add_protocol_settings(choice_set unused, name_list *system_settings)
{
    if (unused & LL128)
        name_list_add(system_settings, "library.protocols.ll128=off");
    model_error list = {0};
    for (int value = 1; model_word(MODEL_WORDS_PROTOCOL, value); value++)
        if (!(unused >> value & 1))
            error_append(&list, "%s%s", list.message[0] ? "," : "",
                         model_word(MODEL_WORDS_PROTOCOL, value));
    if (unused & ~(choice_set)LL128 && list.message[0]) {
        name_list_add(system_settings, "library.ring.protocols=%s", list.message);
        name_list_add(system_settings, "library.tree.protocols=%s", list.message);
    }
}

void choices_as_settings(const library_choices *self, name_list *system_settings)
{
    choice_set unused = find_unused(&self->algorithms, "NCCL_ALGO");
    /* Rows name a single choice, so the ring can stay for the operations that were not timed. */
    if (only_choice(self->algorithms.allowed[MODEL_ALL_REDUCE]))
        unused &= ~(choice_set)RING;
    for (int value = 1; model_word(MODEL_WORDS_ALGORITHM, value); value++)
        if (unused >> value & 1)
            name_list_add(system_settings, "library.algorithms.%s=off",
                          model_word(MODEL_WORDS_ALGORITHM, value));
    add_protocol_settings(find_unused(&self->protocols, "NCCL_PROTO"), system_settings);
}
