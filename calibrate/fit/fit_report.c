#include "fit/fit_report.h"

#include "check/check.h"
#include "measure/support/allocate.h"
#include "report/curve_set.h"
#include "report/page.h"

#include <stdlib.h>
#include <string.h>

enum {
    LINE_COLUMNS = 100
};

/* A constant that did not move counts as confirmed if it is known to within this share. */
static const double MAX_CONFIRMING_UNCERTAINTY = 0.15;

static const table_column data_columns[] = {
    {"name", NULL, STYLE_TEXT},    {"fate", NULL, STYLE_TEXT},
    {"unit", NULL, STYLE_TEXT},    {"base_value", NULL, STYLE_NUMBER},
    {"value", NULL, STYLE_NUMBER}, {"uncertainty_fraction", NULL, STYLE_PERCENT}};

static const table_column moved_columns[] = {
    {"name", "parameter", STYLE_TEXT},
    {"was", "was", STYLE_TEXT},
    {"is", "is", STYLE_TEXT},
    {"uncertainty_fraction", "uncertainty", STYLE_PERCENT}};

static bool is_unidentified(const constant *which)
{
    bool is_confirmed = !which->is_locked && which->uncertainty <= MAX_CONFIRMING_UNCERTAINTY;
    return !which->is_free && !is_confirmed;
}

static json_t *data_rows(const findings *found)
{
    json_t *rows = json_array();
    for (size_t i = 0; i < found->constant_count; i++) {
        const constant *which = &found->constants[i];
        const char *if_held = is_unidentified(which) ? "unidentified" : "confirmed";
        json_t *row = json_add_row(rows);
        json_put_text(row, "name", which->name);
        json_put_text(row, "fate", which->is_free ? "moved" : if_held);
        json_put_text(row, "unit", which->unit);
        json_put_number(row, "base_value", constant_value(which, which->prior));
        json_put_number(row, "value", constant_value(which, which->coordinate));
        json_put_number(row, "uncertainty_fraction", which->uncertainty);
    }
    return rows;
}

static json_t *moved_rows(const findings *found)
{
    json_t *rows = json_array();
    for (size_t i = 0; i < found->constant_count; i++) {
        const constant *which = &found->constants[i];
        if (!which->is_free)
            continue;
        json_t *row = json_add_row(rows);
        json_put_text(row, "name", which->name);
        json_put_text(row, "was",
                      quantity_text(constant_value(which, which->prior), which->unit).text);
        json_put_text(row, "is",
                      quantity_text(constant_value(which, which->coordinate), which->unit).text);
        json_put_number(row, "uncertainty_fraction", which->uncertainty);
    }
    return rows;
}

static void print_json(const findings *found, json_t *rows)
{
    json_t *document = json_object();
    json_put_text(document, "verdict", health_words[found->against_base.judged.health]);
    json_put_integer(document, "timings", (json_int_t)found->timings.all.count);
    json_put_number(document, "error_before_fraction", found->errors[VARIANT_BASE]);
    json_put_number(document, "error_without_correction_fraction",
                    found->errors[VARIANT_UNCORRECTED]);
    json_put_number(document, "error_after_fraction", found->errors[VARIANT_FINAL]);
    const nic_count *nics = &found->fitted.nics;
    if (nics->likely)
        json_object_set_new(document, "nics",
                            json_pack("{sisisb}", "base", nics->stated, "likely", nics->likely,
                                      "is_applied", nics->is_proven));
    const model_query *sweep = &found->next_sweep;
    if (sweep->ranks > 0)
        json_object_set_new(document, "measure_next",
                            json_pack("{sssisi}", "op", model_word(MODEL_WORDS_OP, sweep->op),
                                      "ranks", sweep->ranks, "nodes", sweep->nodes));
    json_object_set(document, "parameters", rows);
    json_print(stdout, document);
    json_decref(document);
}

/* Names that share a prefix share a line: "library.ll.*: base step". */
static void print_unidentified(const findings *found)
{
    const char *previous = NULL;
    int column = 0;
    for (size_t i = 0; i < found->constant_count; i++) {
        if (!is_unidentified(&found->constants[i]))
            continue;
        const char *name = found->constants[i].name;
        const char *dot = strrchr(name, '.');
        int part_length = dot ? (int)(dot + 1 - name) : 0;
        if (!previous)
            printf("\nNot identified by these timings, and held");
        if (!previous || strncmp(previous, name, (size_t)part_length) != 0 ||
            strchr(previous + part_length, '.') ||
            column + (int)strlen(name + part_length) >= LINE_COLUMNS)
            column = printf("\n  %.*s*:", part_length, name);
        column += printf(" %s", name + part_length);
        previous = name;
    }
    if (previous)
        putchar('\n');
}

void print_findings(output_format format, const findings *found, bool with_verdict)
{
    json_t *rows = data_rows(found);
    if (format == FORMAT_JSON) {
        print_json(found, rows);
    } else if (format == FORMAT_CSV) {
        table_print(stdout, format, data_columns, COUNT_OF(data_columns), rows);
    } else {
        findings_print_summary(found, with_verdict, stdout);
        json_t *moved = moved_rows(found);
        if (json_array_size(moved) == 0 && !found->fitted.nics.is_proven)
            puts("\nNo parameter moved.");
        print_section("Moved", moved_columns, COUNT_OF(moved_columns), moved);
        print_unidentified(found);
    }
    json_decref(rows);
}

typedef struct fit_page {
    const findings *found;
    curve_set curves;
} fit_page;

/* Opens the calibration from the text of its file, since only that has the fitted interval. */
static model_system *open_calibrated(const findings *found, base_options base, model_error *error)
{
    char *yaml = NULL;
    size_t length_bytes = 0;
    FILE *draft = must_have(open_memstream(&yaml, &length_bytes));
    bool is_written = calibrated_file_write(draft, found, base, NULL, error);
    fclose(draft);
    model_system *system = NULL;
    if (is_written)
        model_system_open_text(yaml, length_bytes, &system, error);
    free(yaml);
    return system;
}

static void print_summary(FILE *out, const void *found)
{
    findings_print_summary(found, true, out);
}

static void print_body(FILE *out, const void *context)
{
    const fit_page *self = context;
    page_paragraphs(out, print_summary, self->found);
    html_element(out, "aside",
                 "The charts show timings that the fit has seen, so it follows them "
                 "more closely than that.");
    check_print_page_tables(out, &self->found->against_base);
    page_section(out, "Parameters that moved", moved_columns, COUNT_OF(moved_columns),
                 moved_rows(self->found));
    print_curves_section(out, &self->curves);
}

bool fit_page_write(const char *path, const findings *found, base_options base, model_error *error)
{
    model_system *calibrated = open_calibrated(found, base, error);
    if (!calibrated)
        return false;
    fit_page self = {found, sample_curves(calibrated, found->base, found->timings)};
    char title[256];
    snprintf(title, sizeof title, "A calibration of %.200s", model_system_name(found->base));
    bool ok = page_write(path, title, print_body, &self, error);
    curve_set_clear(&self.curves);
    model_system_close(calibrated);
    return ok;
}
