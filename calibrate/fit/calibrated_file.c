#include "fit/calibrated_file.h"

#include "common/messages.h"
#include "common/systems.h"
#include "fit/earlier_calibration.h"
#include "fit/evidence_record.h"
#include "fit/fit_report.h"
#include "measure/support/allocate.h"
#include "measure/support/words.h"
#include "measure/systems/lineage.h"
#include "measure/text/line_words.h"

#include <libgen.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOVED_DIGITS = 4,
    WIDTH_DIGITS = 3,
    HELD_DIGITS = 9,
    CALIBRATION_REACH = 4,
    MAX_RUNS_NAMED = 12
};

const char *fit_base_reference(const char *name, const char *output_path)
{
    char base[PATH_MAX];
    if (!names_a_path(name) || !realpath(name, base))
        return name;
    char *copy = output_path ? must_have(strdup(output_path)) : NULL;
    char folder[PATH_MAX];
    bool is_below = copy && realpath(dirname(copy), folder) && starts_with(base, folder) &&
                    base[strlen(folder)] == '/';
    free(copy);
    return is_below ? lasting_text(".%s", base + strlen(folder)) : lasting_text("%s", base);
}

/* A value with a standing that is not the file's own, `fitted`. So no later fit moves it. */
static void write_fixed(yaml_writer *yaml, const char *key, int value, const char *standing,
                        const char *source)
{
    yaml_begin_mapping(yaml, key, LAYOUT_ONE_LINE);
    yaml_write_value(yaml, "value", "%d", value);
    yaml_write_value(yaml, "standing", "%s", standing);
    yaml_write_value(yaml, "source", "%s", source);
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
 * "" for a setting of a single value. */
static const char *key_of_part(model_override setting)
{
    short_text tier;
    short_text part = part_of(setting.name, &tier);
    if (same_word(part.text, "link") || same_word(part.text, "via"))
        return lasting_text("tiers.%s.%s", tier.text, part.text);
    if (same_word(part.text, "library") || same_word(part.text, "accelerator"))
        return lasting_text("%s.extends", part.text);
    if (same_word(tier.text, "frameworks"))
        return lasting_text("frameworks.%s.extends", part.text);
    return !tier.text[0] && same_word(setting.text, "none") ? lasting_text("tiers.%s", part.text)
                                                            : "";
}

/* No parameter records these settings, so they are copied. The last of two for one part wins. */
static void write_parts(yaml_writer *yaml, const option_values *settings, const char *output_path)
{
    model_override *overrides = overrides_of_settings(settings);
    for (size_t i = 0; i < settings->count; i++) {
        const char *key = key_of_part(overrides[i]);
        bool counts = key[0] != '\0';
        for (size_t later = i + 1; counts && later < settings->count; later++)
            counts = !same_word(key, key_of_part(overrides[later]));
        if (counts)
            yaml_write_text(yaml, key, fit_base_reference(overrides[i].text, output_path));
    }
    free(overrides);
}

static bool is_written_by_fit(const char *name)
{
    return strcmp(name, "title") == 0 || strcmp(name, "note") == 0 ||
           strcmp(name, "verdict") == 0 || strcmp(name, "flitwise_version") == 0 ||
           starts_with(name, "evidence.") || starts_with(name, "library.interval.") ||
           starts_with(name, "library.correction");
}

/* The values of --set. The standing `given` keeps a later fit from moving them. */
static void write_settings(yaml_writer *yaml, const model_system *base)
{
    for (size_t i = 0; i < model_system_parameter_count(base); i++) {
        model_parameter parameter = parameter_at(base, i);
        if (!parameter_is_override(&parameter) || is_written_by_fit(parameter.name))
            continue;
        yaml_begin_mapping(yaml, parameter.name, LAYOUT_ONE_LINE);
        yaml_write_text(yaml, "value", parameter.text);
        yaml_write_value(yaml, "standing", "given");
        yaml_write_value(yaml, "source", "set for this fit");
        yaml_end_mapping(yaml);
    }
}

/* Lists the files and runs that the timings came from. */
static void print_origins(const calibration *found, FILE *out)
{
    name_list runs = {0};
    sample_span all = found->timings.all;
    fprintf(out, "Fitted to %s from:\n", count_text((double)all.count, "timing").text);
    for (const sample *item = all.items; item < all.items + all.count; item++) {
        size_t known = runs.count;
        if (name_list_position(&runs, item->timing.run) != known || known >= MAX_RUNS_NAMED)
            continue;
        fprintf(out, "- %.300s", item->timing.file);
        if (strcmp(item->timing.run, item->timing.file) != 0)
            fprintf(out, ", run %.300s", item->timing.run);
        fputc('\n', out);
    }
    if (runs.count > MAX_RUNS_NAMED)
        fprintf(out, "- and %zu more\n", runs.count - MAX_RUNS_NAMED);
    name_list_clear(&runs);
}

static void write_note(yaml_writer *yaml, const calibration *found)
{
    char *note = NULL;
    size_t length = 0;
    FILE *out = must_have(open_memstream(&note, &length));
    print_origins(found, out);
    fit_print_summary(found, true, out);
    fclose(out);
    yaml_write_lines(yaml, "note", must_have(note));
    free(note);
}

static void write_moved(yaml_writer *yaml, const constant *which)
{
    double value = constant_value(which, which->coordinate);
    double prior = constant_value(which, which->prior);
    yaml_begin_mapping(yaml, which->name, LAYOUT_ONE_LINE);
    yaml_write_value(yaml, "value", "%s", parameter_text(value, which->unit, MOVED_DIGITS).text);
    yaml_write_value(yaml, "prior", "%s", parameter_text(prior, which->unit, MOVED_DIGITS).text);
    yaml_write_value(yaml, "source", "these timings to within %s",
                     percent_text(which->uncertainty).text);
    yaml_end_mapping(yaml);
}

static const char *width_key(int width)
{
    return strrchr(width_keys[width], '.') + 1;
}

static double base_value(const calibration *found, model_kernel kernel, const char *key)
{
    return parameter_named(found->base, kernel_parameter_name(kernel, key).text).value;
}

/* Whether nothing like the base was timed. A kernel's evidence shows only in its predictions. */
static bool is_untimed(const calibration *found, model_kernel kernel)
{
    if (!kernel)
        return strcmp(parameter_named(found->base, "evidence.basis").text, "specification") == 0;
    const sample *first = samples_of_kernel(found->timings.collectives, kernel).items;
    return sample_prediction(found->base, first).evidence == MODEL_EVIDENCE_SPECIFICATION;
}

/* Far from the timings, the interval is as wide as the base's is far from its own. A base that is
 * itself a calibration passes on the widths of its own base. */
static void write_base_interval(yaml_writer *yaml, const calibration *found, model_kernel kernel)
{
    int scale = is_untimed(found, kernel) ? WIDTH_SPECIFICATION : WIDTH_EXTRAPOLATED;
    yaml_write_value(yaml, "extrapolated", "%.6g", base_value(found, kernel, width_keys[scale]));
    if (base_value(found, kernel, "interval.base.transfer") > 0)
        return;
    yaml_begin_mapping(yaml, "base", LAYOUT_ONE_LINE);
    for (int width = 0; width < WIDTH_REACH; width++)
        yaml_write_value(yaml, width_key(width), "%.6g",
                         base_value(found, kernel, width_keys[width]));
    yaml_end_mapping(yaml);
}

static void write_interval(yaml_writer *yaml, const calibration *found, model_kernel kernel)
{
    yaml_begin_mapping(yaml, kernel_parameter_name(kernel, "interval").text, LAYOUT_BLOCK);
    yaml_write_value(yaml, "source", "errors on timings left out of the fit, here and in the base");
    for (int width = 0; width < WIDTH_REACH; width++) {
        double value = found->widths[kernel].of[width];
        if (!kernel && found->earlier.count > 0) /* it must still cover what the base measured */
            value = fmax(value, base_value(found, kernel, width_keys[width]));
        yaml_write_value(yaml, width_key(width), "%s",
                         parameter_text(value, "", WIDTH_DIGITS).text);
    }
    write_fixed(yaml, "reach", CALIBRATION_REACH, "assumed",
                kernel ? "as the library's" : "the correction has mostly faded there");
    write_base_interval(yaml, found, kernel);
    yaml_end_mapping(yaml);
}

/* The interval and the evidence of the library and of each kernel, if it was timed. */
static void write_evidence(yaml_writer *yaml, const calibration *found)
{
    for (int kernel = 0; kernel < KERNEL_COUNT; kernel++) {
        sample_span timed = samples_of_kernel(found->timings.collectives, kernel);
        if (timed.count == 0)
            continue;
        write_interval(yaml, found, kernel);
        evidence_record record = evidence_record_of(found->base, kernel ? timed : found->library);
        if (!kernel)
            evidence_record_write(yaml, &record, "these timings");
        else if (record.timings)
            yaml_write_lines(yaml, kernel_parameter_name(kernel, "timed").text, record.timings);
        free(record.timings);
    }
}

static bool has_moved(const calibration *found, const char *name)
{
    for (size_t i = 0; i < found->constant_count; i++)
        if (found->constants[i].is_free && strcmp(found->constants[i].name, name) == 0)
            return true;
    return false;
}

/* Repeats the base's constants of one standing that did not move and whose names start with `top`.
 * Those that share all but their last word, such as library.ll.*, share a line. */
static void write_held(yaml_writer *yaml, const calibration *found, const char *top,
                       model_standing standing)
{
    char part[128] = "";
    for (size_t i = 0; i < model_system_parameter_count(found->base); i++) {
        model_parameter held = parameter_at(found->base, i);
        if (!starts_with(held.name, top) || held.standing != standing || isnan(held.value) ||
            strstr(held.name, "interval.") || has_moved(found, held.name))
            continue;
        if (!part[0]) {
            yaml_begin_mapping(yaml, top, LAYOUT_BLOCK);
            yaml_write_value(yaml, "standing", "%s", model_word(MODEL_WORDS_STANDING, standing));
            yaml_write_value(yaml, "source",
                             "the base; repeated so that a refit of it changes nothing here");
        }
        char *key = strrchr(held.name, '.');
        *key++ = '\0';
        bool was_nested = strchr(part, '.') != NULL;
        bool is_new_part = strcmp(part, held.name) != 0;
        if (is_new_part && was_nested)
            yaml_end_mapping(yaml);
        if (is_new_part && strchr(held.name, '.'))
            yaml_begin_mapping(yaml, strchr(held.name, '.') + 1, LAYOUT_ONE_LINE);
        snprintf(part, sizeof part, "%s", held.name);
        yaml_write_value(yaml, key, "%s", parameter_text(held.value, held.unit, HELD_DIGITS).text);
    }
    if (strchr(part, '.'))
        yaml_end_mapping(yaml);
    if (part[0])
        yaml_end_mapping(yaml);
}

char *calibrated_file_text(const calibration *found, base_options base, const char *output_path)
{
    yaml_writer *yaml = yaml_writer_open();
    yaml_write_value(yaml, "format", "1");
    yaml_write_value(yaml, "flitwise_version", "%s", model_version());
    yaml_write_text(yaml, "extends", fit_base_reference(base.name, output_path));
    if (base.settings)
        write_parts(yaml, base.settings, output_path);
    write_settings(yaml, found->base);
    yaml_write_value(yaml, "title", "%.200s, calibrated", model_system_name(found->base));
    write_note(yaml, found);
    if (found->against_base.health == HEALTH_DEGRADED || calibration_was_degraded(found->base))
        yaml_write_value(yaml, "verdict", "degraded");
    yaml_write_value(yaml, "standing", "fitted");
    yaml_write_value(yaml, "source", "the timings in the note");
    const nic_count *nics = &found->nics;
    if (nics->is_proven)
        write_fixed(yaml, nics->name, nics->likely, "derived", "these timings");
    for (size_t i = 0; i < found->constant_count; i++)
        if (found->constants[i].is_free)
            write_moved(yaml, &found->constants[i]);
    write_evidence(yaml, found);
    write_held(yaml, found, "accelerator", MODEL_STANDING_TUNED);
    write_held(yaml, found, "library", MODEL_STANDING_FITTED);
    size_t count = found->constant_count; /* the kernels' come last, if any were timed */
    if (count > 0 && starts_with(found->constants[count - 1].name, "kernels."))
        write_held(yaml, found, "kernels", MODEL_STANDING_FITTED);
    write_held(yaml, found, "tiers", MODEL_STANDING_FITTED);
    /* A base's own correction was fitted to constants that have now moved. */
    yaml_write_value(yaml, "library.correction", found->correction ? "on" : "off");
    if (found->correction)
        yaml_write_lines(yaml, "library.correction.curves", found->correction);
    return yaml_writer_close(yaml);
}
