#include "plan_result.h"

#include "common/systems.h"
#include "measure/support/allocate.h"
#include "measure/support/inputs.h"

#include <stdlib.h>

static char *exported(size_t (*write)(const model_plan *, size_t, char *, size_t),
                      const model_plan *plan, size_t index)
{
    size_t capacity_bytes = write(plan, index, NULL, 0) + 1;
    char *text = allocate(capacity_bytes, 1);
    write(plan, index, text, capacity_bytes);
    return text;
}

static void read_layouts(system_plan *found, const char *label, size_t top,
                         const model_plan *baseline)
{
    const model_plan *plan = found->plan;
    found->layout_count = top < model_plan_count(plan) ? top : model_plan_count(plan);
    found->layouts = allocate(found->layout_count, sizeof *found->layouts);
    for (size_t i = 0; i < found->layout_count; i++) {
        planned_layout *one = &found->layouts[i];
        *one = (planned_layout){label,
                                plan,
                                i,
                                MODEL_JOB_INIT,
                                MODEL_LAYOUT_INIT,
                                MODEL_STEP_INIT,
                                model_plan_scaling_efficiency(plan, i, baseline),
                                exported(model_plan_megatron_flags, plan, i),
                                exported(model_plan_settings, plan, i)};
        model_plan_job(plan, &one->job);
        model_plan_layout(plan, i, &one->layout, &one->step);
    }
    model_step step = MODEL_STEP_INIT;
    for (size_t i = 0; model_plan_layout(plan, i, NULL, &step) == MODEL_OK; i++)
        found->ties += step.tied;
}

/* An upgrade that would take a parameter past its limit is left out, with a warning. */
static void rank_upgrades(system_plan *found)
{
    for (size_t i = 0; i < model_plan_upgrade_count(found->plan); i++) {
        model_upgrade upgrade = MODEL_UPGRADE_INIT;
        model_error error;
        if (model_plan_upgrade(found->plan, i, &upgrade, &error) != MODEL_OK) {
            warn_user("an upgrade is left out: %s", error.message);
            continue;
        }
        found->upgrades = grow(found->upgrades, found->upgrade_count, sizeof upgrade);
        size_t place = found->upgrade_count++;
        for (; place > 0 && found->upgrades[place - 1].saving < upgrade.saving; place--)
            found->upgrades[place] = found->upgrades[place - 1];
        found->upgrades[place] = upgrade;
    }
}

/* Searches one system with each count of GPUs. In a list, a count that has no possible layout is
 * left out, with a warning, unless it is the only one left. */
static bool search_counts(const plan_request *request, const model_system *system,
                          const char *label, plan_result *result, model_error *error)
{
    size_t first = result->system_count;
    const model_plan *baseline = NULL; /* the first that fits */
    for (size_t i = 0; i < request->gpu_counts.count; i++) {
        model_job job = request->job;
        job.gpus = request->gpu_counts.values[i];
        model_plan *plan = NULL;
        model_status status =
            model_plan_search(system, result->model, &job, &request->given, &plan, error);
        bool has_others = result->system_count > first || i + 1 < request->gpu_counts.count;
        if (status == MODEL_ERROR_LAYOUT && has_others) {
            warn_user("%d GPUs are left out: %s", job.gpus, error->message);
            continue;
        }
        if (status != MODEL_OK)
            return false;
        result->systems = grow(result->systems, result->system_count, sizeof *result->systems);
        system_plan *found = &result->systems[result->system_count++];
        *found = (system_plan){.plan = plan};
        read_layouts(found, label, request->flags.top, baseline ? baseline : plan);
        if (found->layouts[0].step.fits && !baseline)
            baseline = plan;
        if (found->layouts[0].step.fits && !result->scales)
            rank_upgrades(found);
    }
    return true;
}

bool plan_result_compute(const plan_request *request, plan_result *result, model_error *error)
{
    *result = (plan_result){.shape = MODEL_SHAPE_INIT, .scales = request->gpu_counts.count > 1};
    input_note_model(request->flags.model);
    if (model_transformer_open(request->flags.model, &result->model, error) != MODEL_OK)
        return false;
    model_transformer_shape(result->model, &result->shape);
    size_t count = 0;
    result->cases = system_cases_list(&request->flags.systems, true, MAX_CASES, &count, error);
    for (size_t i = 0; result->cases && i < count; i++) {
        const system_case *asked = &result->cases[i];
        result->opened[i] = system_open_with(asked->system, &asked->settings, error);
        if (!result->opened[i] ||
            !search_counts(request, result->opened[i], asked->label, result, error))
            return false;
    }
    return result->cases != NULL;
}

void plan_result_free(plan_result *result)
{
    for (size_t i = 0; i < result->system_count; i++) {
        system_plan *found = &result->systems[i];
        for (size_t j = 0; j < found->layout_count; j++) {
            free(found->layouts[j].megatron_flags);
            free(found->layouts[j].settings);
        }
        free(found->layouts);
        free(found->upgrades);
        model_plan_close(found->plan);
    }
    for (size_t i = 0; i < MAX_CASES; i++)
        model_system_close(result->opened[i]);
    free(result->systems);
    free(result->cases);
    model_transformer_close(result->model);
}
