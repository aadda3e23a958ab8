/* One layout, with defaults for what is open: its prediction, or its measured step. */
#include "plan.h"

#include "framework_rules.h"
#include "sized.h"

enum {
    TANGENTS = 2,
    ROUNDS = 10
};

/* The step of the finite differences, in the logarithm of a cause. */
static const double DIFFERENCE = 0.02;

/* No published step is five times as slow as predicted, so one this slow has the wrong unit. */
static const double MAX_SLOWDOWN = 50;

typedef struct timed_layout {
    model_layout layout;
    model_step result;
} timed_layout;

const training_step *evaluate(const training_job *job, const model_layout *layout, evaluation *out)
{
    training_step *step = &out->step;
    model_step *result = &step->result;
    step->job = job;
    step->layout = *layout;
    step->split = &out->split;
    stages_split(job, layout, &out->split);
    mesh_place(job, layout, &step->mesh);
    cost_parts(step);
    step->timing = time_pipeline(step);
    step_memory(step);
    step_time(step);
    step_uncertainty(job, result);
    result->domains = step->mesh.domains;
    result->idle_gpus = step->mesh.idle_gpus;
    double train_hours = job->settings.train_tokens / result->tokens_per_s / 3600;
    result->train_days = train_hours / 24;
    result->train_cost = train_hours * job->settings.gpus * job->settings.price;
    return step;
}

/* Tries each schedule and CP exchange that a completed layout leaves open. */
static model_status find_best_step(const training_job *job, model_layout layout, timed_layout *best,
                                   model_error *error)
{
    unsigned exchanges = cp_exchanges_to_try(job, &layout, false);
    *best = (timed_layout){0};
    score to_beat = {.excess_bytes = INFINITY};
    model_status status = MODEL_ERROR_LAYOUT;
    FOR_EACH_IN (layout.schedule, schedules_to_try(job, &layout)) {
        if (schedule_broken_rule(&layout))
            continue;
        FOR_EACH_IN (layout.cp_exchange, exchanges) {
            evaluation trial;
            const training_step *step = evaluate(job, &layout, &trial);
            score found = {step->result.excess_bytes, 0, step->result.step_s};
            if (step->refused) {
                status = model_query_check(job->system, step->refused, error);
            } else if (is_better(found, to_beat)) {
                to_beat = found;
                *best = (timed_layout){layout, step->result};
                best->layout.dispatch = step->dispatch;
            }
        }
    }
    return isinf(to_beat.excess_bytes) ? status : MODEL_OK;
}

static model_status time_given_layout(const training_job *job, const model_layout *callers,
                                      timed_layout *best, model_error *error)
{
    model_layout given;
    model_status status = layout_import(callers, &given, error);
    if (status != MODEL_OK)
        return status;
    layout_default_degrees(&given);
    layout_default_options(&given);
    if (!given.zero)
        given.zero = has_bit(job->framework->zero_stages, MODEL_ZERO_OPTIMIZER)
                         ? MODEL_ZERO_OPTIMIZER
                         : MODEL_ZERO_FULL;
    given.recompute = given.recompute ? given.recompute : MODEL_RECOMPUTE_NONE;
    if (!layout_is_possible(job, &given, error))
        return MODEL_ERROR_LAYOUT;
    layout_complete(job, &given);
    return find_best_step(job, given, best, error);
}

model_status model_step_predict(const model_system *system, const model_transformer *transformer,
                                const model_job *job, const model_layout *layout, model_step *step,
                                model_error *error)
{
    if (!sized_is_valid(step))
        return FAIL(error, MODEL_ERROR_ARGUMENT, "a step must start from MODEL_STEP_INIT");
    training_job checked;
    timed_layout best;
    model_status status = job_import(system, transformer, job, &checked, error);
    if (status == MODEL_OK)
        status = time_given_layout(&checked, layout, &best, error);
    if (status == MODEL_OK)
        sized_copy(step, &best.result);
    return status;
}

const char *model_step_note(const model_system *system, const model_transformer *transformer,
                            const model_job *job, const model_layout *layout, size_t which)
{
    training_job checked;
    timed_layout best;
    bool is_timed = job_import(system, transformer, job, &checked, NULL) == MODEL_OK &&
                    time_given_layout(&checked, layout, &best, NULL) == MODEL_OK;
    return is_timed ? refusal_note(&checked, &best.layout, &which) : NULL;
}

/* The logarithm of the step with these errors; NaN if the system cannot run it. */
static double log_step(training_job *job, const posterior *errors, const model_layout *layout)
{
    timed_layout best;
    job_correct(job, errors);
    return time_given_layout(job, layout, &best, NULL) == MODEL_OK ? log(best.result.step_s) : NAN;
}

/* Overlap bends a step's dependence on its causes. So the tangent is taken again where this step
 * alone would put them. Later rounds keep its slopes, and move it until it meets the step. The
 * residual is that of the tangent at no correction. */
static void linearise(training_job *job, const model_layout *layout, double step_s,
                      run_residual *run)
{
    posterior errors = prior_errors(job);
    double gain = 1;
    double last_move = 0;
    for (int round = 0; round < ROUNDS; round++) {
        double here = log_step(job, &errors, layout);
        for (int cause = 0; cause < CAUSES && round < TANGENTS; cause++) {
            posterior moved = errors;
            moved.mean[cause] += DIFFERENCE;
            run->slopes[cause] = (log_step(job, &moved, layout) - here) / DIFFERENCE;
        }
        double move = log(step_s) - here + weighted_sum(run->slopes, errors.mean) - run->residual;
        if (round >= TANGENTS && move * last_move < 0) /* it overshot */
            gain /= 2;
        run->residual += gain * move;
        last_move = move;
        errors = prior_errors(job);
        observe_step(&errors, run, 1);
    }
}

static model_status check_possible(const model_step *predicted, double step_s, model_error *error)
{
    if (!(step_s > 0) || isinf(step_s))
        return FAIL(error, MODEL_ERROR_ARGUMENT, "a measured step must be a time above 0");
    double peak_s = predicted->step_s * predicted->mfu;
    if (step_s < peak_s)
        return FAIL(error, MODEL_ERROR_ARGUMENT,
                    "a step of %.3g s is impossibly quick: its arithmetic alone takes %.3g s "
                    "at the accelerators' peak; check the batch, the GPUs and the precision",
                    step_s, peak_s);
    if (step_s > MAX_SLOWDOWN * predicted->step_s)
        return FAIL(error, MODEL_ERROR_ARGUMENT,
                    "a step of %.4g s is over %.0f times the %.3g s predicted; is it in seconds?",
                    step_s, MAX_SLOWDOWN, predicted->step_s);
    return MODEL_OK;
}

model_status model_runs_add_step(model_runs *runs, const model_system *system,
                                 const model_transformer *transformer, const model_job *job,
                                 const model_layout *layout, double step_s, model_error *error)
{
    if (!runs)
        return FAIL(error, MODEL_ERROR_ARGUMENT, "the runs must come from model_runs_create()");
    training_job checked;
    model_status status = job_import(system, transformer, job, &checked, error);
    if (status != MODEL_OK)
        return status;
    posterior prior = prior_errors(&checked);
    job_correct(&checked, &prior); /* whatever the job's own `measured` says */
    timed_layout predicted;
    status = time_given_layout(&checked, layout, &predicted, error);
    if (status == MODEL_OK)
        status = check_possible(&predicted.result, step_s, error);
    if (status != MODEL_OK)
        return status;
    run_residual run = {.measure = MEASURE_STEP,
                        .context = run_context_of(system, checked.model, checked.settings.framework,
                                                  checked.settings.precision),
                        .layout_variance = layout_variance(&checked, &predicted.result)};
    linearise(&checked, layout, step_s, &run);
    return runs_add(runs, &run, error);
}
