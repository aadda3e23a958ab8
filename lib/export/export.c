/* The public functions that write a layout of a plan as a framework's flags. */
#include "exporter.h"
#include "plan/plan.h"

static size_t export_flags(const exporter *format, const model_plan *plan, size_t index, char *text,
                           size_t capacity_bytes)
{
    const model_layout *layout = plan_layout_at(plan, index);
    if (!layout)
        return 0;
    flag_writer out = {&plan->job, layout, text, text ? capacity_bytes : 0, 0};
    format->write_flags(&out);
    return out.length;
}

size_t model_plan_megatron_flags(const model_plan *plan, size_t index, char *text,
                                 size_t capacity_bytes)
{
    return export_flags(&megatron_exporter, plan, index, text, capacity_bytes);
}

const char *model_plan_note(const model_plan *plan, size_t index, size_t which)
{
    const model_layout *layout = plan_layout_at(plan, index);
    if (!layout)
        return NULL;
    const char *of_domains = plan->domain_notes[index];
    if (*of_domains && which-- == 0)
        return of_domains;
    return megatron_exporter.note(&plan->job, layout, which);
}
