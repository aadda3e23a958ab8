/* The table of exporters, and the public functions that give them a layout. */
#include "exporter.h"
#include "plan/plan.h"

#include <string.h>

static const exporter *const exporters[] = {&megatron_exporter, NULL};

/* Returns NULL for an unknown word. */
static const exporter *find_exporter(const char *word)
{
    const exporter *const *row = exporters;
    while (*row && strcmp((*row)->word, word) != 0)
        row++;
    return *row;
}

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
    return export_flags(find_exporter("megatron"), plan, index, text, capacity_bytes);
}

const char *model_plan_note(const model_plan *plan, size_t index, size_t which)
{
    const model_layout *layout = plan_layout_at(plan, index);
    return layout ? find_exporter("megatron")->note(&plan->job, layout, which) : NULL;
}
