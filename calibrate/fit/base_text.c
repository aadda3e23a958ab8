#include "fit/base_text.h"

#include "common/systems.h"
#include "measure/support/allocate.h"
#include "measure/support/units.h"
#include "measure/support/words.h"
#include "measure/systems/lineage.h"
#include "measure/text/line_words.h"

#include <libgen.h>
#include <stdlib.h>
#include <string.h>

void fit_base_reference(const char *name, const char *output_path, char reference[PATH_MAX])
{
    char base[PATH_MAX];
    char output[PATH_MAX];
    bool is_file = names_a_path(name) && realpath(name, base);
    snprintf(reference, PATH_MAX, "%s", is_file ? base : name);
    if (!is_file || !output_path)
        return;
    char *copy = must_have(strdup(output_path));
    size_t length = realpath(dirname(copy), output) ? strlen(output) : 0;
    free(copy);
    if (length > 0 && strncmp(base, output, length) == 0 && base[length] == '/')
        snprintf(reference, PATH_MAX, ".%s", base + length);
}

/* The standing `given` keeps a later fit from moving it. */
static void write_setting(yaml_writer *yaml, const char *key, const char *text)
{
    yaml_begin_mapping(yaml, key, LAYOUT_ONE_LINE);
    yaml_write_text(yaml, "value", text);
    yaml_write_value(yaml, "standing", "given");
    yaml_write_value(yaml, "source", "set for this fit");
    yaml_end_mapping(yaml);
}

/* The last word of a key, and the word before it as `tier`, leaving out "tiers" and "extends". */
static short_text part_of(const char *key, short_text *tier)
{
    short_text part = {""};
    *tier = part;
    while (*key) {
        short_text next;
        size_t length = strcspn(key, ".");
        snprintf(next.text, sizeof next.text, "%.*s", (int)length, key);
        if (!same_word(next.text, "extends") && !same_word(next.text, "tiers")) {
            *tier = part;
            part = next;
        }
        key += length + (key[length] == '.');
    }
    return part;
}

/* The one spelling of a setting that replaces or removes a whole part, such as `network.link`.
 * False for a setting of a single value. */
static bool key_of_part(model_override setting, char *key, size_t capacity)
{
    short_text tier;
    short_text part = part_of(setting.name, &tier);
    bool is_link = same_word(part.text, "link") || same_word(part.text, "via");
    if (is_link)
        snprintf(key, capacity, "tiers.%s.%s", tier.text, part.text);
    else if (same_word(part.text, "library") || same_word(part.text, "accelerator"))
        snprintf(key, capacity, "%s.extends", part.text);
    else if (same_word(tier.text, "frameworks"))
        snprintf(key, capacity, "frameworks.%s.extends", part.text);
    else if (!tier.text[0] && same_word(setting.text, "none"))
        snprintf(key, capacity, "tiers.%s", part.text);
    else
        return false;
    return true;
}

/* No parameter records these settings, so they are copied. The last of two for one part wins. */
static void write_parts(yaml_writer *yaml, const option_values *settings, const char *output_path)
{
    model_override *overrides = overrides_of_settings(settings);
    for (size_t i = 0; i < settings->count; i++) {
        char key[256];
        char later[sizeof key];
        bool counts = key_of_part(overrides[i], key, sizeof key);
        for (size_t j = i + 1; counts && j < settings->count; j++)
            counts = !key_of_part(overrides[j], later, sizeof later) || !same_word(key, later);
        if (counts) {
            char reference[PATH_MAX];
            fit_base_reference(overrides[i].text, output_path, reference);
            yaml_write_text(yaml, key, reference);
        }
    }
    overrides_free(overrides, settings->count);
}

static bool is_written_by_fit(const char *name)
{
    return strcmp(name, "title") == 0 || strcmp(name, "note") == 0 ||
           strcmp(name, "flitwise_version") == 0 || starts_with(name, "evidence.") ||
           starts_with(name, "library.interval.") || starts_with(name, "library.correction");
}

void base_write(yaml_writer *yaml, const model_system *base, base_options options,
                const char *output_path)
{
    char reference[PATH_MAX];
    fit_base_reference(options.name, output_path, reference);
    yaml_write_text(yaml, "extends", reference);
    if (options.settings)
        write_parts(yaml, options.settings, output_path);
    for (size_t i = 0; i < model_system_parameter_count(base); i++) {
        model_parameter parameter = parameter_at(base, i);
        if (parameter_is_override(&parameter) && !is_written_by_fit(parameter.name))
            write_setting(yaml, parameter.name, parameter.text);
    }
}
