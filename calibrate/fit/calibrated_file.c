#include "fit/calibrated_file.h"

#include "common/yaml_writer.h"
#include "fit/parameter_text.h"
#include "measure/support/allocate.h"
#include "measure/text/line_words.h"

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

/* Lists the files and runs that the timings came from. */
static void print_origins(const findings *found, FILE *out)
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

static void write_note(yaml_writer *yaml, const findings *found)
{
    char *note = NULL;
    size_t length = 0;
    FILE *out = must_have(open_memstream(&note, &length));
    print_origins(found, out);
    findings_print_summary(found, true, out);
    fclose(out);
    yaml_write_lines(yaml, "note", must_have(note));
    free(note);
}

/* A count has no standing of `fitted`, which would let a later fit move it by a fraction. */
static void write_nics(yaml_writer *yaml, const nic_count *nics)
{
    if (!nics->is_proven)
        return;
    yaml_begin_mapping(yaml, nics->name, LAYOUT_ONE_LINE);
    yaml_write_value(yaml, "value", "%d", nics->likely);
    yaml_write_value(yaml, "standing", "derived");
    yaml_write_value(yaml, "source", "these timings");
    yaml_end_mapping(yaml);
}

static void write_moved(yaml_writer *yaml, const findings *found)
{
    for (size_t i = 0; i < found->constant_count; i++) {
        const constant_finding *item = &found->constants[i];
        if (item->fate != FATE_MOVED)
            continue;
        const char *unit = item->which->unit;
        yaml_begin_mapping(yaml, item->which->name, LAYOUT_ONE_LINE);
        yaml_write_value(yaml, "value", "%s", parameter_text(item->value, unit, MOVED_DIGITS).text);
        yaml_write_value(yaml, "prior", "%s",
                         parameter_text(item->base_value, unit, MOVED_DIGITS).text);
        yaml_write_value(yaml, "source", "these timings to within %s",
                         percent_text(item->uncertainty).text);
        yaml_end_mapping(yaml);
    }
}

static const char *width_key(int width)
{
    return strrchr(width_keys[width], '.') + 1;
}

static double base_value(const findings *found, model_kernel kernel, const char *key)
{
    return parameter_named(found->base, kernel_parameter_name(kernel, key).text).value;
}

/* Whether nothing like the base was timed. A kernel's evidence shows only in its predictions. */
static bool is_untimed(const findings *found, model_kernel kernel)
{
    if (!kernel)
        return strcmp(parameter_named(found->base, "evidence.basis").text, "specification") == 0;
    const sample *first = samples_of_kernel(found->timings.collectives, kernel).items;
    return sample_prediction(found->base, first).evidence == MODEL_EVIDENCE_SPECIFICATION;
}

/* Far from the timings, the interval is as wide as the base's is far from its own. A base that is
 * itself a calibration passes on the widths of its own base. */
static void write_base_interval(yaml_writer *yaml, const findings *found, model_kernel kernel)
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

static void write_interval(yaml_writer *yaml, const findings *found, model_kernel kernel)
{
    yaml_begin_mapping(yaml, kernel_parameter_name(kernel, "interval").text, LAYOUT_BLOCK);
    yaml_write_value(yaml, "source", "errors on timings left out of the fit, here and in the base");
    for (int width = 0; width < WIDTH_REACH; width++)
        yaml_write_value(yaml, width_key(width), "%s",
                         parameter_text(found->widths[kernel].of[width], "", WIDTH_DIGITS).text);
    yaml_begin_mapping(yaml, "reach", LAYOUT_ONE_LINE);
    yaml_write_value(yaml, "value", "%d", CALIBRATION_REACH);
    yaml_write_value(yaml, "standing", "assumed");
    yaml_write_value(yaml, "source",
                     kernel ? "as the library's" : "the correction has mostly faded there");
    yaml_end_mapping(yaml);
    write_base_interval(yaml, found, kernel);
    yaml_end_mapping(yaml);
}

/* The interval and the evidence of the library and of each kernel, if it was timed. */
static void write_evidence(yaml_writer *yaml, const findings *found)
{
    for (int kernel = 0; kernel < KERNEL_COUNT; kernel++) {
        sample_span timed = samples_of_kernel(found->timings.collectives, kernel);
        if (timed.count == 0)
            continue;
        write_interval(yaml, found, kernel);
        evidence_record record = evidence_record_of(found->base, timed);
        if (!kernel)
            evidence_record_write(yaml, &record, "these timings");
        else if (record.timings)
            yaml_write_lines(yaml, kernel_parameter_name(kernel, "timed").text, record.timings);
        free(record.timings);
    }
}

static bool has_moved(const findings *found, const char *name)
{
    for (size_t i = 0; i < found->constant_count; i++)
        if (found->constants[i].fate == FATE_MOVED &&
            strcmp(found->constants[i].which->name, name) == 0)
            return true;
    return false;
}

/* Repeats the base's constants of one standing that did not move and whose names start with `top`.
 * Those that share all but their last word, such as library.ll.*, share a line. */
static void write_held(yaml_writer *yaml, const findings *found, const char *top,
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

/* A base's own correction was fitted to constants that have now moved. */
static void write_correction(yaml_writer *yaml, const char *curves)
{
    yaml_write_value(yaml, "library.correction", curves ? "on" : "off");
    if (curves)
        yaml_write_lines(yaml, "library.correction.curves", curves);
}

bool calibrated_file_write(FILE *out, const findings *found, base_options base,
                           const char *output_path, model_error *error)
{
    yaml_writer *yaml = yaml_writer_open(out);
    yaml_write_value(yaml, "format", "1");
    yaml_write_value(yaml, "flitwise_version", "%s", model_version());
    base_write(yaml, found->base, base, output_path);
    yaml_write_value(yaml, "title", "%.200s, calibrated", model_system_name(found->base));
    write_note(yaml, found);
    yaml_write_value(yaml, "standing", "fitted");
    yaml_write_value(yaml, "source", "the timings in the note");
    write_nics(yaml, &found->fitted.nics);
    write_moved(yaml, found);
    write_evidence(yaml, found);
    write_held(yaml, found, "accelerator", MODEL_STANDING_TUNED);
    write_held(yaml, found, "library", MODEL_STANDING_FITTED);
    if (found->fitted.stages[STAGE_KERNELS].constant_count > 0)
        write_held(yaml, found, "kernels", MODEL_STANDING_FITTED);
    write_held(yaml, found, "tiers", MODEL_STANDING_FITTED);
    write_correction(yaml, found->fitted.correction);
    return yaml_writer_close(yaml, error);
}
