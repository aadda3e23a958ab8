/* Checking a caller's job, filling in its defaults, and correcting it by measured steps. */
#include "plan.h"

#include "config/transformer.h"
#include "field_check.h"
#include "sized.h"
#include "spelling.h"
#include "system.h"

/* How much the logarithm of a step varies from run to run. */
static const double REPEAT_DEVIATION = 0.01;

/* The least correlation of runs with one system, model and framework. */
static const double OWN_CORRELATION = 0.85;

/* The dimension's index among the first `count` of the order, or `count` if it is not there. */
static int place_of(const model_dimension *order, int count, model_dimension dimension)
{
    int place = 0;
    while (place < count && order[place] != dimension)
        place++;
    return place;
}

static void insert_if_absent(model_dimension *order, int *count, model_dimension dimension,
                             int place)
{
    if (place_of(order, *count, dimension) < *count)
        return;
    memmove(order + place + 1, order + place, (size_t)((*count)++ - place) * sizeof *order);
    order[place] = dimension;
}

/* Adds the dimensions that the user left out. tp, dp and pp go outside those that are named, cp
 * just outside tp, and ep just outside cp, though never outside dp. */
static void complete_order(model_dimension *order, int count)
{
    insert_if_absent(order, &count, MODEL_DIMENSION_TP, count);
    insert_if_absent(order, &count, MODEL_DIMENSION_DP, count);
    insert_if_absent(order, &count, MODEL_DIMENSION_PP, count);
    insert_if_absent(order, &count, MODEL_DIMENSION_CP,
                     place_of(order, count, MODEL_DIMENSION_TP) + 1);
    insert_if_absent(order, &count, MODEL_DIMENSION_EP,
                     min_int(place_of(order, count, MODEL_DIMENSION_CP) + 1,
                             place_of(order, count, MODEL_DIMENSION_DP)));
}

static model_status read_order(const char *text, model_dimension *order, model_error *error)
{
    static const char separators[] = "-, ";
    int count = 0;
    while (*(text += strspn(text, separators))) {
        char word[LIST_WORD_CAPACITY] = "";
        size_t length = strcspn(text, separators);
        strncat(word, text, length < sizeof word ? length : sizeof word - 1);
        text += length;
        int dimension = 0;
        if (model_parse_word(MODEL_WORDS_DIMENSION, word, &dimension, error) != MODEL_OK) {
            error_prefix(error, "order: ");
            return MODEL_ERROR_ARGUMENT;
        }
        if (place_of(order, count, (model_dimension)dimension) < count)
            return FAIL(error, MODEL_ERROR_ARGUMENT, "order names %s twice", word);
        order[count++] = (model_dimension)dimension;
    }
    complete_order(order, count);
    return MODEL_OK;
}

static model_status check_accelerator(const training_job *job, model_error *error)
{
    const char *name = model_system_name(job->system);
    const accelerator_description *accelerator = job->accelerator;
    if (accelerator->memory_bytes == 0)
        return FAIL(error, MODEL_ERROR_UNSUPPORTED,
                    "%.100s does not give its accelerator's memory; name an accelerator, or set "
                    "accelerator.memory",
                    name);
    bool has_bf16 = accelerator->bf16_flops_per_s > 0;
    bool has_fp16 = accelerator->fp16_flops_per_s > 0;
    if (peak_flops_per_s(job) > 0 && (has_bf16 || has_fp16))
        return MODEL_OK;
    const char *word = model_word(MODEL_WORDS_PRECISION, job->settings.precision);
    error_set(error, "%.100s cannot train in %s: ", name, word);
    if (has_bf16 || has_fp16)
        error_append(error, "accelerator.%s is 0; choose the precision %s",
                     job->settings.precision == MODEL_PRECISION_NVFP4 ? "fp4" : word,
                     has_bf16 ? "bf16" : "fp16");
    else
        error_append(error, "set accelerator.bf16 or accelerator.fp16");
    return MODEL_ERROR_UNSUPPORTED;
}

static model_status check_recipe(const model_job *job, model_error *error)
{
    model_precision needed =
        job->recipe == MODEL_RECIPE_NVFP4 ? MODEL_PRECISION_NVFP4 : MODEL_PRECISION_FP8;
    if (!job->recipe || job->precision == needed)
        return MODEL_OK;
    return FAIL(error, MODEL_ERROR_ARGUMENT, "the recipe %s needs the precision %s, not %s",
                model_word(MODEL_WORDS_RECIPE, job->recipe),
                model_word(MODEL_WORDS_PRECISION, needed),
                model_word(MODEL_WORDS_PRECISION, job->precision));
}

/* Several steps of a job never agree exactly with any one correction, so each is trusted less. */
void observe_step(posterior *errors, const run_residual *run, size_t count)
{
    double disagreement = run->layout_variance * (1 - 1.0 / (double)count);
    posterior_observe(errors, run->slopes, run->residual,
                      REPEAT_DEVIATION * REPEAT_DEVIATION + disagreement);
}

/* A job's errors are `correlation` times another job's, plus what that leaves of the prior. */
static void carry_over(posterior *errors, const posterior *prior, double correlation)
{
    double shared = correlation * correlation;
    for (int i = 0; i < CAUSES; i++) {
        errors->mean[i] *= correlation;
        for (int j = 0; j < CAUSES; j++)
            errors->covariance[i][j] =
                shared * errors->covariance[i][j] + (1 - shared) * prior->covariance[i][j];
    }
}

/* Sets the job's errors, corrections, rates and evidence, from the measured steps most like it. */
static void learn_from_runs(training_job *job)
{
    const model_runs *runs = job->settings.measured;
    const provenance *efficiency =
        draft_provenance(&job->system->state, SECTION_ACCELERATOR, "training.matmul_efficiency");
    bool is_tuned = efficiency->by && efficiency->by->standing == MODEL_STANDING_TUNED;
    job->evidence = is_tuned ? MODEL_EVIDENCE_EXTRAPOLATED : MODEL_EVIDENCE_SPECIFICATION;
    posterior errors = prior_errors(job);
    if (runs) {
        run_context context = run_context_of(job->system, job->model, job->settings.framework,
                                             job->settings.precision);
        run_estimate nearest = runs_estimate(runs, MEASURE_STEP, &context);
        posterior prior = errors;
        for (const run_residual *run = runs->residuals; run < runs->residuals + runs->count; run++)
            if (run->measure == MEASURE_STEP &&
                run_correlation(&context, &run->context) == nearest.correlation)
                observe_step(&errors, run, nearest.count);
        carry_over(&errors, &prior, nearest.correlation);
        if (nearest.correlation > OWN_CORRELATION)
            job->evidence = MODEL_EVIDENCE_MEASURED;
    }
    job_correct(job, &errors);
}

static void fill_in_defaults(training_job *job)
{
    model_job *settings = &job->settings;
    if (!settings->framework)
        settings->framework = (model_framework)(job->accelerator->training.framework + 1);
    job->framework = &job->system->state.description.frameworks[settings->framework - 1];
    if (!settings->overlap)
        settings->overlap = MODEL_TOGGLE_ON;
    bool is_narrow = settings->precision >= MODEL_PRECISION_FP8;
    if (!settings->fp8_dispatch)
        settings->fp8_dispatch =
            is_narrow && job->framework->fp8_dispatch ? MODEL_TOGGLE_ON : MODEL_TOGGLE_OFF;
    if (!settings->recipe && is_narrow)
        settings->recipe = settings->precision == MODEL_PRECISION_NVFP4 ? MODEL_RECIPE_NVFP4
                                                                        : MODEL_RECIPE_TENSORWISE;
    if (settings->memory_limit_bytes == 0)
        settings->memory_limit_bytes =
            job->accelerator->memory_bytes * job->accelerator->training.usable_memory;
    char *end = job->order_text;
    for (int i = 0; i < DIMENSIONS; i++)
        end = stpcpy(stpcpy(end, i ? "-" : ""), model_word(MODEL_WORDS_DIMENSION, job->order[i]));
    settings->order = job->order_text;
    job_prepare(job);
    learn_from_runs(job);
}

model_status job_import(const model_system *system, const model_transformer *model,
                        const model_job *callers, training_job *job, model_error *error)
{
    if (!system || !model)
        return FAIL(error, MODEL_ERROR_ARGUMENT, "a system and a transformer are needed");
    *job = (training_job){.settings = MODEL_JOB_INIT,
                          .model = &model->shape,
                          .system = system,
                          .predict = model_predict_without_interval,
                          .accelerator = &system->state.description.accelerator,
                          .per_node = system->model.fabric.per_node,
                          .per_domain = domain_size(system),
                          .on_torus = fabric_has_torus(&system->model.fabric)};
    model_status status = sized_import(&job->settings, callers, "job", "MODEL_JOB_INIT", error);
    if (status == MODEL_OK)
        status = fields_check(job_fields, &job->settings, error);
    if (status == MODEL_OK)
        status = read_order(job->settings.order ? job->settings.order : "", job->order, error);
    if (status == MODEL_OK)
        status = check_recipe(&job->settings, error);
    if (status == MODEL_OK)
        status = check_accelerator(job, error);
    if (status == MODEL_OK)
        fill_in_defaults(job);
    return status;
}
