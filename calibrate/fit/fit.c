#include "fit/fit.h"

#include "common/systems.h"
#include "fit/fit_report.h"

#include <math.h>

enum {
    MIN_TIMINGS = 5 /* the sweep from 1 to 16 GiB that cloud guides print */
};

/* A robust fit ignores outliers, so it must warn where whole parts of a curve were ignored: two
 * neighbouring sizes that are off by the first factor, or every size by the second. */
static const double MAX_NEIGHBOUR_FACTOR = 2;
static const double MAX_CURVE_FACTOR = 1.25;

typedef struct fit_job {
    const fit_request *request;
    findings found; /* before the fit, only its base and its timings */
} fit_job;

/* The first timing of such a part of the curve; NULL if there is none. */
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

static void warn_of_base(const fit_job *job)
{
    const findings *found = &job->found;
    const nic_count *nics = &found->fitted.nics;
    if (nics->likely && !nics->is_proven)
        warn_user("the base's NICs may be wrong: %s in a node would explain these timings about as "
                  "well as its %d slowed down, which the fit assumes. If so, add --set %s=%d, and "
                  "name their link likewise; a sweep with one rank on each node tells which",
                  count_text(nics->likely, "NIC").text, nics->stated, nics->name, nics->likely);
    if (findings_base_is_better(found))
        warn_user("the base predicts these timings better than the fit does, by %s against %s on "
                  "those left out; keep using %s, or time more sizes and groups",
                  percent_text(found->errors[VARIANT_BASE]).text,
                  percent_text(found->errors[VARIANT_FINAL]).text, job->request->base.name);
    if (job->found.against_base.judged.health == HEALTH_DEGRADED)
        warn_user("these timings are degraded against %s, so the calibration describes a fault; "
                  "`calibrate check` ranks its likely causes",
                  job->request->base.name);
    if (parameter_named(job->found.base, "library.correction.curves").text[0])
        warn_user("the base's own correction over size is dropped, and only these timings count as "
                  "measured; to keep the earlier ones, fit them all together");
}

static void warn_of_badly_fitted_curves(const fit_job *job)
{
    size_t curves = 0;
    const sample *example = NULL;
    for (size_t first = 0; first < job->found.timings.collectives.count;) {
        sample_span curve = curve_at(job->found.timings.collectives, first, true);
        const sample *poor = first_badly_fitted(job->found.fitted.system, curve);
        curves += poor != NULL;
        example = example ? example : poor;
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
    job->found = findings_create(job->found.base, job->found.timings,
                                 !job->request->omits_correction, job->request->page != NULL);
    warn_of_base(job);
    warn_of_badly_fitted_curves(job);
    const char *page = job->request->page;
    const char *path = output_is_file(job->request->output) ? job->request->output.path : NULL;
    return calibrated_file_write(out, &job->found, job->request->base, path, error) &&
           (!page || fit_page_write(page, &job->found, job->request->base, error));
}

bool fit_timings(const fit_request *request, sample_list *timings, model_error *error)
{
    model_system *base = system_open_with(request->base.name, request->base.settings, error);
    fit_job job = {request, {.base = base}};
    bool ok = base && sample_set_select(&job.found.timings, base, timings, request->run, error);
    if (ok && job.found.timings.all.count < MIN_TIMINGS)
        ok = error_set(error,
                       "too few timings to fit: %zu can be used, and it takes %d; sweep more sizes",
                       job.found.timings.all.count, MIN_TIMINGS);
    ok = ok && output_write_whole(request->output, fit_and_write, &job, error);
    if (ok && output_is_file(request->output) && !request->omits_report)
        print_findings(request->format, &job.found, !request->omits_verdict);
    findings_free(&job.found);
    model_system_close(base);
    return ok;
}
