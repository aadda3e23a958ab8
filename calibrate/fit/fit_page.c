#include "fit/fit_page.h"

#include "check/check.h"
#include "fit/calibrated_file.h"
#include "fit/fit_report.h"
#include "fit/sample_curves.h"
#include "measure/support/allocate.h"
#include "report/curve_sections.h"
#include "report/page.h"

#include <stdlib.h>

typedef struct fit_page {
    const findings *found;
    curve_set curves;
} fit_page;

/* As users will open it: only the file has the fitted interval. NULL on failure. */
static model_system *open_calibrated(const findings *found, const char *base, model_error *error)
{
    char *yaml = NULL;
    size_t length_bytes = 0;
    FILE *draft = must_have(open_memstream(&yaml, &length_bytes));
    bool is_written = calibrated_file_write(draft, found, base, error);
    fclose(draft);
    model_system *system = NULL;
    if (is_written)
        model_system_open_text(yaml, length_bytes, &system, error);
    free(yaml);
    return system;
}

static void print_summary(FILE *out, const void *found)
{
    findings_print_summary(found, out);
}

static void print_body(FILE *out, const void *context)
{
    const fit_page *self = context;
    page_paragraphs(out, print_summary, self->found);
    html_element(out, "aside",
                 "The charts show timings that the fit has seen, so it follows them "
                 "more closely than that.");
    check_print_page_tables(out, &self->found->against_base);
    json_t *moved = moved_rows(self->found);
    page_table(out, "Parameters that moved", moved_columns, COUNT_OF(moved_columns), moved);
    json_decref(moved);
    print_curves_section(out, &self->curves);
}

bool fit_page_write(const char *path, const findings *found, const char *base, model_error *error)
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
