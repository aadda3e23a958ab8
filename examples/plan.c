/* Ranks the layouts of a training job: plan CONFIG.json */
#include <flitwise/model.h>

#include <stdio.h>

static void print_ties(const model_plan *plan)
{
    model_layout layout = MODEL_LAYOUT_INIT;
    model_step step = MODEL_STEP_INIT;
    for (size_t i = 0; model_plan_layout(plan, i, &layout, &step) == MODEL_OK && step.tied; i++)
        printf("tp %d, cp %d, dp %d, pp %d: %.2f s, %.1f GiB\n", layout.tp, layout.cp, layout.dp,
               layout.pp, step.step_s, step.memory_bytes / (1 << 30));
    if (!step.fits)
        printf("Nothing fits; the nearest miss is %.1f GiB over\n", step.excess_bytes / (1 << 30));
}

int main(int argc, char **argv)
{
    model_job job = MODEL_JOB_INIT;
    job.gpus = 128;
    job.global_batch = 256;
    job.seq = 8192;
    model_layout given = MODEL_LAYOUT_INIT;
    given.micro_batch = 1; /* the rest is searched */

    model_system *system = NULL;
    model_transformer *model = NULL;
    model_plan *plan = NULL;
    model_error error;
    bool ok =
        model_system_open("dgx-h100", &system, &error) == MODEL_OK &&
        model_transformer_open(argc > 1 ? argv[1] : "config.json", &model, &error) == MODEL_OK &&
        model_plan_search(system, model, &job, &given, &plan, &error) == MODEL_OK;
    if (ok)
        print_ties(plan);
    else
        fprintf(stderr, "%s\n", error.message);
    model_plan_close(plan);
    model_transformer_close(model);
    model_system_close(system);
    return ok ? 0 : 1;
}
