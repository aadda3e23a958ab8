#include "fit/fit_report.h"

#include "check/check.h"
#include "fit/earlier_calibration.h"
#include "measure/support/allocate.h"
#include "report/curve_set.h"
#include "report/page.h"

#include <math.h>

/* A robust fit ignores outliers, so it must warn where whole parts of a curve were ignored: two
 * neighbouring sizes that are off by the first factor, or every size by the second. */
static const double MAX_NEIGHBOUR_FACTOR = 2;
static const double MAX_CURVE_FACTOR = 1.25;

/* Errors closer than this count as equal. */
static const double MIN_ERROR_DIFFERENCE = 0.001;

/* A constant that did not move counts as confirmed if it is known to within this share. */
static const double MAX_CONFIRMING_UNCERTAINTY = 0.15;

static const table_column data_columns[] = {
    {"name", NULL, STYLE_TEXT},    {"fate", NULL, STYLE_TEXT},
    {"unit", NULL, STYLE_TEXT},    {"base_value", NULL, STYLE_NUMBER},
    {"value", NULL, STYLE_NUMBER}, {"uncertainty_fraction", NULL, STYLE_PERCENT}};

static const table_column moved_columns[] = {
    {"name", "parameter", STYLE_TEXT},
    {"before", "before", STYLE_TEXT},
    {"after", "after", STYLE_TEXT},
    {"uncertainty_fraction", "uncertainty", STYLE_PERCENT}};

static bool base_is_better(const calibration *found)
{
    return found->errors[VARIANT_BASE] < found->errors[VARIANT_FINAL] - MIN_ERROR_DIFFERENCE;
}

/* The first timing of a part of the curve that the fit ignored; NULL if there is none. */
static const sample *first_badly_fitted(const model_system *system, sample_span curve)
{
    size_t poor = 0;
    bool last_was_far_off = false;
    for (const sample *item = curve.items; item < curve.items + curve.count; item++) {
        double factor = exp(fabs(sample_residual(system, item)));
        if (factor > MAX_NEIGHBOUR_FACTOR && last_was_far_off)
            return item - 1;
        last_was_far_off = factor > MAX_NEIGHBOUR_FACTOR;
        poor += factor > MAX_CURVE_FACTOR;
    }
    return poor == curve.count && poor > 1 ? curve.items : NULL;
}

static void warn_of_base(const calibration *found, const char *base_name)
{
    const nic_count *nics = &found->nics;
    if (nics->likely && !nics->is_proven)
        warn_user("the base's NICs may be wrong: %s in a node would explain these timings about as "
                  "well as its %d slowed down, which the fit assumes. If so, add --set %s=%d, and "
                  "name their link likewise; a sweep with one rank on each node tells which",
                  count_text(nics->likely, "NIC").text, nics->stated, nics->name, nics->likely);
    if (base_is_better(found))
        warn_user("the base predicts these timings better than the fit does, by %s against %s on "
                  "those left out; keep using %s, or time more sizes and groups",
                  percent_text(found->errors[VARIANT_BASE]).text,
                  percent_text(found->errors[VARIANT_FINAL]).text, base_name);
    if (found->against_base.health == HEALTH_DEGRADED)
        warn_user("these timings are degraded against %s, so the calibration describes a fault; "
                  "`calibrate check` ranks its likely causes",
                  base_name);
    if (found->earlier.count == 0 &&
        parameter_named(found->base, "library.correction.curves").text[0])
        warn_user("the base's own correction over size is dropped, and only these timings count as "
                  "measured; to keep the earlier ones, fit them all together");
}

void fit_warn(const calibration *found, const char *base_name)
{
    warn_of_base(found, base_name);
    size_t curves = 0;
    const sample *example = NULL;
    for (sample_span curve = {0}; next_sweep(found->timings.collectives, &curve);) {
        const sample *poor = first_badly_fitted(found->system, curve);
        curves += poor != NULL;
        example = example ? example : poor;
    }
    if (example)
        warn_user("the fit does not follow %s, such as the timings from %s:%ld on",
                  count_text((double)curves, "curve").text, example->timing.file,
                  example->timing.line);
}

static void print_nics(const nic_count *nics, FILE *out)
{
    if (nics->is_proven)
        fprintf(out, "The timings show %s in a node, not %d, so the calibration sets %s.\n",
                count_text(nics->likely, "NIC").text, nics->stated, nics->name);
    else if (nics->likely)
        fprintf(out,
                "The network is taken to be slow, but it may instead have %s in a node, not %d.\n",
                count_text(nics->likely, "NIC").text, nics->stated);
}

static void print_advice(const calibration *found, FILE *out)
{
    const model_query *sweep = &found->next_sweep;
    if (found->timings.collectives.count == 0)
        fputs("Measure next: any collective, since links say nothing of the library's costs.\n",
              out);
    else if (sweep->ranks > 0)
        fprintf(out, "Measure next: %s on %s over %s, from 1 KiB to 1 GiB.\n",
                model_word(MODEL_WORDS_OP, sweep->op), count_text(sweep->ranks, "rank").text,
                count_text(sweep->nodes, "node").text);
}

void fit_print_summary(const calibration *found, bool with_verdict, FILE *out)
{
    if (with_verdict) {
        fprintf(out, "Verdict against %s: ", model_system_name(found->base));
        verdict_print_sentence(&found->against_base, out);
        fputc('\n', out);
        if (calibration_was_degraded(found->base))
            fputs("Verdict on the timings behind that base: degraded.\n", out);
    }
    fprintf(out, "Mean error on timings left out of the fit: %s before, %s after",
            percent_text(found->errors[VARIANT_BASE]).text,
            percent_text(found->errors[VARIANT_FINAL]).text);
    if (found->correction)
        fprintf(out, " (%s without the correction)",
                percent_text(found->errors[VARIANT_UNCORRECTED]).text);
    fputs(".\n", out);
    if (base_is_better(found))
        fputs("The base predicts these timings better than this calibration does.\n", out);
    if (found->earlier.count > 0)
        fputs("Other groups and sizes that the base measured with default settings are kept.\n",
              out);
    print_nics(&found->nics, out);
    print_advice(found, out);
}

static bool is_unidentified(const constant *which)
{
    bool is_confirmed = !which->is_locked && which->uncertainty <= MAX_CONFIRMING_UNCERTAINTY;
    return !which->is_free && !is_confirmed;
}

static json_t *data_rows(const calibration *found)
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

static json_t *moved_rows(const calibration *found)
{
    json_t *rows = json_array();
    for (size_t i = 0; i < found->constant_count; i++) {
        const constant *which = &found->constants[i];
        if (!which->is_free)
            continue;
        json_t *row = json_add_row(rows);
        json_put_text(row, "name", which->name);
        json_put_text(row, "before",
                      quantity_text(constant_value(which, which->prior), which->unit).text);
        json_put_text(row, "after",
                      quantity_text(constant_value(which, which->coordinate), which->unit).text);
        json_put_number(row, "uncertainty_fraction", which->uncertainty);
    }
    return rows;
}

static void print_json(const calibration *found, json_t *rows)
{
    json_t *document = json_object();
    json_put_text(document, "verdict", health_words[found->against_base.health]);
    json_put_integer(document, "timings", (json_int_t)found->timings.all.count);
    json_put_number(document, "error_before_fraction", found->errors[VARIANT_BASE]);
    json_put_number(document, "error_without_correction_fraction",
                    found->errors[VARIANT_UNCORRECTED]);
    json_put_number(document, "error_after_fraction", found->errors[VARIANT_FINAL]);
    const nic_count *nics = &found->nics;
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

static void print_unidentified(const calibration *found)
{
    size_t count = 0;
    for (size_t i = 0; i < found->constant_count; i++)
        count += is_unidentified(&found->constants[i]);
    if (count > 0)
        printf("\nThese timings say too little about %s; --format csv lists them all.\n",
               count_text((double)count, "unchanged parameter").text);
}

void fit_print_report(output_format format, const calibration *found, bool with_verdict)
{
    json_t *rows = data_rows(found);
    if (format == FORMAT_JSON) {
        print_json(found, rows);
    } else if (format == FORMAT_CSV) {
        table_print(stdout, format, data_columns, COUNT_OF(data_columns), rows);
    } else {
        fit_print_summary(found, with_verdict, stdout);
        json_t *moved = moved_rows(found);
        if (json_array_size(moved) == 0 && !found->nics.is_proven)
            puts("\nNo parameter moved.");
        print_section("Parameters that the fit changed", moved_columns, COUNT_OF(moved_columns),
                      moved);
        print_unidentified(found);
    }
    json_decref(rows);
}

typedef struct fit_page {
    const calibration *found;
    curve_set curves;
} fit_page;

static void print_summary(FILE *out, const void *found)
{
    fit_print_summary(found, true, out);
}

static void print_body(FILE *out, const void *context)
{
    const fit_page *self = context;
    page_paragraphs(out, print_summary, self->found);
    html_element(
        out, "aside",
        "The charts show timings that the fit has seen, so they look better than that error.");
    check_print_page_tables(out, &self->found->against_base);
    page_section(out, "Parameters that the fit changed", moved_columns, COUNT_OF(moved_columns),
                 moved_rows(self->found));
    print_curves_section(out, &self->curves);
}

bool fit_page_write(const char *path, const calibration *found, const model_system *calibrated,
                    model_error *error)
{
    fit_page self = {found, sample_curves(calibrated, found->base, found->timings)};
    char title[256];
    snprintf(title, sizeof title, "A calibration of %.200s", model_system_name(found->base));
    bool ok = page_write(path, title, print_body, &self, error);
    curve_set_clear(&self.curves);
    return ok;
}
