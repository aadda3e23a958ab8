#include "check/check_page.h"

#include "check/check.h"
#include "fit/sample_curves.h"
#include "measure/check/causes.h"
#include "report/curve_sections.h"
#include "report/page.h"

#include <stdlib.h>

typedef struct check_page {
    const model_system *system;
    verdict judged;
    cause_list causes;
    curve_set curves;
} check_page;

static void print_verdict(FILE *out, const void *judged)
{
    fputs("Verdict: ", out);
    verdict_print_sentence(judged, out);
}

static void print_body(FILE *out, const void *context)
{
    const check_page *self = context;
    page_paragraphs(out, print_verdict, &self->judged);
    check_print_page_tables(out, self->system, &self->judged, &self->causes);
    print_residual_section(out, &self->curves);
    print_curves_section(out, &self->curves);
}

bool check_page_write(const char *path, const model_system *system, evidence timings,
                      model_error *error)
{
    check_page self = {system, .curves = sample_curves(system, NULL, timings)};
    self.judged = diagnose(system, timings, &self.causes);
    char title[256];
    snprintf(title, sizeof title, "Timings against %.200s", model_system_name(system));
    bool ok = page_write(path, title, print_body, &self, error);
    curve_set_clear(&self.curves);
    free(self.causes.items);
    verdict_free(&self.judged);
    return ok;
}
