#include "fit/fit.h"

#include "common/messages.h"
#include "fit/calibrated_file.h"
#include "fit/fit_page.h"
#include "fit/fit_report.h"
#include "fit/parameter_text.h"
#include "measure/support/allocate.h"
#include "measure/systems/lineage.h"

#include <libgen.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    LEAST_TIMINGS = 10
};

/* A robust fit passes over timings that it cannot follow, and must say so if they are no strays. */
static const double WORST_MISS_OF_NEIGHBOURS = 2;
static const double WORST_MISS_OF_A_CURVE = 1.25;

typedef struct fit_job {
    const fit_request *request;
    const model_system *base;
    char base_reference[PATH_MAX];
    sample_set timings;
    findings found;
} fit_job;

static bool goes_to_file(const fit_request *request)
{
    return request->output.path && strcmp(request->output.path, "-") != 0;
}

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

static bool spares_its_sources(const fit_job *job, const sample_list *timings, model_error *error)
{
    const char *path = job->request->output.path;
    if (!goes_to_file(job->request))
        return true;
    if (lineage_has_file(job->base, path))
        return error_set(error, "%s is the base or a file that it needs; name another output",
                         path);
    for (size_t i = 0; i < timings->count; i++) {
        const char *file = timings->items[i].timing.file;
        if ((i == 0 || file != timings->items[i - 1].timing.file) && is_same_file(file, path))
            return error_set(error, "%s holds timings; name another output", path);
    }
    return true;
}

/* The first timing of a part of the curve that the system misses; NULL if there is none. */
static const sample *first_unfollowed(const model_system *system, sample_span curve)
{
    size_t missed = 0;
    bool missed_last_widely = false;
    for (const sample *item = curve.items; item < curve.items + curve.count; item++) {
        double miss = exp(fabs(sample_residual(system, item)));
        if (miss > WORST_MISS_OF_NEIGHBOURS && missed_last_widely)
            return item - 1;
        missed_last_widely = miss > WORST_MISS_OF_NEIGHBOURS;
        missed += miss > WORST_MISS_OF_A_CURVE;
    }
    return missed == curve.count && missed > 1 ? curve.items : NULL;
}

static void warn_of_doubts(const fit_job *job)
{
    if (job->found.against_base.judged.health == HEALTH_DEGRADED)
        warn_user("these timings are degraded against %s, so the calibration describes a fault; "
                  "`calibrate check` ranks its likely causes",
                  job->request->base);
    if (parameter_named(job->base, "library.correction.curves").text[0])
        warn_user("the base's own correction over size is dropped; to keep it, fit all the timings "
                  "together");
    size_t curves = 0;
    const sample *example = NULL;
    for (size_t first = 0; first < job->timings.collectives.count;) {
        sample_span curve = curve_at(job->timings.collectives, first, true);
        const sample *missed = first_unfollowed(job->found.fitted.system, curve);
        curves += missed != NULL;
        example = example ? example : missed;
        first += curve.count;
    }
    if (example)
        warn_user("the fit does not follow %s, such as the timings from %s:%ld on",
                  count_text((double)curves, "curve").text, example->timing.file,
                  example->timing.line);
}

/* Runs only once the output is known to be writable. */
static bool fit_and_write(FILE *out, void *context, model_error *error)
{
    fit_job *job = context;
    job->found = findings_create(job->base, job->timings, !job->request->omits_correction,
                                 job->request->page != NULL);
    warn_of_doubts(job);
    const char *page = job->request->page;
    return calibrated_file_write(out, &job->found, job->base_reference, error) &&
           (!page || fit_page_write(page, &job->found, job->request->base, error));
}

static bool has_enough(sample_set timings, model_error *error)
{
    return timings.all.count >= LEAST_TIMINGS ||
           error_set(error,
                     "too few timings to fit: %zu can be used, and it takes %d; sweep more "
                     "sizes",
                     timings.all.count, LEAST_TIMINGS);
}

bool fit_timings(const fit_request *request, sample_list *timings, model_error *error)
{
    model_system *base = NULL;
    if (model_system_open(request->base, &base, error) != MODEL_OK)
        return false;
    fit_job job = {.request = request, .base = base};
    fit_base_reference(request->base, goes_to_file(request) ? request->output.path : NULL,
                       job.base_reference);
    bool ok = spares_its_sources(&job, timings, error) &&
              sample_set_select(&job.timings, base, timings, request->run, error) &&
              has_enough(job.timings, error) &&
              output_write_whole(request->output, fit_and_write, &job, error);
    if (ok && goes_to_file(request) && !request->omits_report)
        print_findings(request->format, &job.found, !request->omits_verdict);
    findings_free(&job.found);
    model_system_close(base);
    return ok;
}
