/* The public functions that write a layout of a plan as a framework's settings. */
#include "plan/framework_rules.h"
#include "plan/plan.h"
#include "settings.h"

/* One with no functions stands for a framework whose settings are not written. */
static exporter exporter_of(const model_plan *plan)
{
    static const exporter *const exporters[MODEL_FRAMEWORK_OTHER + 1] = {
        [MODEL_FRAMEWORK_MEGATRON] = &megatron_exporter,
        [MODEL_FRAMEWORK_TORCHTITAN] = &torchtitan_exporter,
        [MODEL_FRAMEWORK_MAXTEXT] = &maxtext_exporter};
    const exporter *found = plan ? exporters[plan->job.settings.framework] : NULL;
    return found ? *found : (exporter){0};
}

static size_t export_text(exporter format, const model_plan *plan, size_t index, char *text,
                          size_t capacity_bytes)
{
    text_buffer out = text_buffer_in(text, capacity_bytes);
    if (plan_layout_at(plan, index) && format.put_layout)
        format.put_layout(&out, &plan->job, plan_layout_at(plan, index));
    return out.length;
}

size_t model_plan_megatron_flags(const model_plan *plan, size_t index, char *text,
                                 size_t capacity_bytes)
{
    return export_text(megatron_exporter, plan, index, text, capacity_bytes);
}

size_t model_plan_settings(const model_plan *plan, size_t index, char *text, size_t capacity_bytes)
{
    return export_text(exporter_of(plan), plan, index, text, capacity_bytes);
}

const char *model_plan_environment(const model_plan *plan, size_t index)
{
    const model_layout *layout = plan_layout_at(plan, index);
    if (!layout)
        return NULL;
    exporter format = exporter_of(plan);
    return format.environment ? format.environment(&plan->job, layout) : "";
}

const char *model_plan_note(const model_plan *plan, size_t index, size_t which)
{
    const model_layout *layout = plan_layout_at(plan, index);
    if (!layout)
        return NULL;
    const char *of_domains = plan->domain_notes[index];
    if (*of_domains && which-- == 0)
        return of_domains;
    const char *refusal = refusal_note(&plan->job, layout, &which);
    exporter format = exporter_of(plan);
    return refusal || !format.note ? refusal : format.note(&plan->job, layout, which);
}
