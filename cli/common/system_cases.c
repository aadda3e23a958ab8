#include "system_cases.h"

#include "common/messages.h"
#include "measure/support/allocate.h"
#include "measure/support/errors.h"
#include "measure/support/words.h"

#include <stdio.h>
#include <string.h>

typedef struct setting_name {
    char text[160];
} setting_name;

/* The NAME of NAME=VALUE, without the "tiers." that a user may leave off. */
static setting_name name_of(const char *setting)
{
    setting_name name;
    setting += strspn(setting, " ");
    if (strncmp(setting, "tiers.", 6) == 0)
        setting += 6;
    snprintf(name.text, sizeof name.text, "%.*s", (int)strcspn(setting, "="), setting);
    return name;
}

/* How many of the first `end` settings share a name with `setting`. */
static size_t count_same_name(const option_values *settings, size_t end, const char *setting)
{
    size_t count = 0;
    for (size_t i = 0; i < end; i++)
        count += same_word(name_of(settings->items[i]).text, name_of(setting).text);
    return count;
}

/* In how many ways one value can be chosen for each name among the first `end` settings. */
static size_t combinations(const option_values *settings, size_t end)
{
    size_t count = 1;
    for (size_t i = 0; i < end && count <= MAX_REPEATS; i++)
        if (count_same_name(settings, i, settings->items[i]) == 0)
            count *= count_same_name(settings, settings->count, settings->items[i]);
    return count;
}

static void add_setting(system_case *one, const char *setting, bool is_labelled)
{
    size_t length = strlen(one->label);
    if (is_labelled)
        snprintf(one->label + length, sizeof one->label - length, " %s", setting);
    one->settings.items[one->settings.count++] = setting;
}

/* `combination` is a mixed-radix number, with one digit for each name that says which of its values
 * to take. `what_if`, which may be NULL, replaces any setting of the same name. */
static void fill_case(system_case *one, const option_values *settings, size_t combination,
                      const char *what_if)
{
    snprintf(one->label, sizeof one->label, "%s", one->system);
    for (size_t i = 0; i < settings->count; i++) {
        const char *setting = settings->items[i];
        size_t first = 0;
        while (count_same_name(settings, first + 1, setting) == 0)
            first++;
        size_t values = count_same_name(settings, settings->count, setting);
        bool is_replaced = what_if && same_word(name_of(what_if).text, name_of(setting).text);
        if (!is_replaced && values > 0 &&
            count_same_name(settings, i, setting) ==
                combination / combinations(settings, first) % values)
            add_setting(one, setting, values > 1);
    }
    if (what_if)
        add_setting(one, what_if, true);
}

/* Keeps only the last setting of each name. */
static option_values last_values(const option_values *settings)
{
    option_values last = {.count = 0};
    for (size_t i = 0; i < settings->count; i++)
        if (count_same_name(settings, i + 1, settings->items[i]) ==
            count_same_name(settings, settings->count, settings->items[i]))
            last.items[last.count++] = settings->items[i];
    return last;
}

system_case *system_cases_list(const system_flags *flags, bool compares_values, size_t max_count,
                               size_t *count, model_error *error)
{
    option_values settings = compares_values ? flags->settings : last_values(&flags->settings);
    size_t per_system = combinations(&settings, settings.count);
    size_t per_combination = 1 + flags->what_ifs.count;
    *count = flags->names.count * per_system * per_combination;
    if (*count > max_count || settings.count + (per_combination > 1) > max_count) {
        error_set(error,
                  "too many to compare: give at most %zu settings, which make at most %zu systems",
                  max_count, max_count);
        return NULL;
    }
    system_case *cases = allocate(*count, sizeof *cases);
    system_case *next = cases;
    for (size_t name = 0; name < flags->names.count; name++) {
        for (size_t combination = 0; combination < per_system; combination++) {
            for (size_t what_if = 0; what_if < per_combination; what_if++, next++) {
                next->system = flags->names.items[name];
                fill_case(next, &settings, combination,
                          what_if ? flags->what_ifs.items[what_if - 1] : NULL);
            }
        }
    }
    return cases;
}

int check_batch_flags(const system_flags *flags, const option_spec *options, size_t count)
{
    if (flags->names.count > 1)
        return complain("--batch takes one --system; name several in a system column");
    if (flags->what_ifs.count > 0)
        return complain("--what-if does not go with --batch; run it again with --set");
    for (size_t i = 0; i < count; i++)
        if (options[i].values ? options[i].values->count > 0
            : options[i].flag ? *options[i].flag
                              : *options[i].value != NULL)
            return complain("--%s does not go with --batch, whose rows hold the queries",
                            options[i].name);
    return STATUS_OK;
}
