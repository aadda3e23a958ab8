#include "fit/fit.h"

#include "common/allocate.h"
#include "fit/calibrated_file.h"
#include "fit/fit_report.h"

#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum {
    LEAST_TIMINGS = 10
};

typedef struct fit_job {
    const fit_request *request;
    const model_system *base;
    char base_reference[PATH_MAX];
    evidence timings;
    findings found;
} fit_job;

static bool goes_to_file(const fit_request *request)
{
    return request->output.path && strcmp(request->output.path, "-") != 0;
}

static bool is_path(const char *name)
{
    const char *suffix = strrchr(name, '.');
    return strchr(name, '/') ||
           (suffix && (strcmp(suffix, ".yaml") == 0 || strcmp(suffix, ".yml") == 0));
}

/* A base below the output's folder is named from there, so that the two can move together. */
static bool refer_to_base(fit_job *job, model_error *error)
{
    const fit_request *request = job->request;
    char base[PATH_MAX];
    char output[PATH_MAX];
    bool is_file = is_path(request->base) && realpath(request->base, base);
    snprintf(job->base_reference, PATH_MAX, "%s", is_file ? base : request->base);
    if (!is_file || !goes_to_file(request))
        return true;
    if (realpath(request->output.path, output) && strcmp(output, base) == 0)
        return error_set(error, "%s is the base, which the output extends; name another file",
                         request->output.path);
    char *copy = must_have(strdup(request->output.path));
    size_t length = realpath(dirname(copy), output) ? strlen(output) : 0;
    free(copy);
    if (length > 0 && strncmp(base, output, length) == 0 && base[length] == '/')
        snprintf(job->base_reference, PATH_MAX, ".%s", base + length);
    return true;
}

/* Runs only once the output is known to be writable. */
static bool fit_and_write(FILE *out, void *context, model_error *error)
{
    fit_job *job = context;
    job->found = findings_create(job->base, job->timings, !job->request->omits_correction);
    if (job->found.against_base.health == HEALTH_DEGRADED)
        warn_user("these timings are degraded against %s, so the calibration describes a fault; "
                  "`calibrate check` ranks its likely causes",
                  job->request->base);
    return calibrated_file_write(out, &job->found, job->base_reference, error);
}

static bool has_enough(evidence timings, model_error *error)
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
    bool ok = refer_to_base(&job, error) &&
              evidence_gather(&job.timings, base, timings, request->run, error) &&
              has_enough(job.timings, error) &&
              output_write_whole(request->output, fit_and_write, &job, error);
    if (ok && goes_to_file(request))
        print_findings(request->format, &job.found);
    findings_free(&job.found);
    model_system_close(base);
    return ok;
}
