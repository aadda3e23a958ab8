#include "refit/stock_evidence.h"

#include "measure/support/allocate.h"

#include <stdlib.h>
#include <string.h>

static bool have_same_innermost_link(const model_system *first, const model_system *second)
{
    return strcmp(link_parameter(first, 0, "name").text, link_parameter(second, 0, "name").text) ==
           0;
}

evidence_record stock_evidence(const fit_problem *problem, const model_system *system,
                               size_t left_out)
{
    sample_list own = {0};
    bool has_relative = false;
    for (const fit_block *block = problem->blocks; block < problem->blocks + problem->block_count;
         block++) {
        sample_span seen = samples_of_fold(block->samples, left_out, false);
        has_relative |= seen.count > 0 && have_same_innermost_link(system, block->system);
        if (strcmp(model_system_name(system), model_system_name(block->system)) == 0)
            for (size_t i = 0; i < seen.count; i++)
                sample_list_add(&own, &seen.items[i].timing);
        free(seen.items);
    }
    sample_span timings = {own.items, own.count};
    if (timings.count > 0)
        samples_sort_by_curve(timings);
    evidence_record record = evidence_record_of(system, timings);
    sample_list_clear(&own);
    if (!record.timings && has_relative)
        record.basis = MODEL_EVIDENCE_EXTRAPOLATED;
    return record;
}

char *stock_kernel_timings(const fit_problem *problem, size_t left_out)
{
    char *text = NULL;
    size_t length = 0;
    FILE *out = must_have(open_memstream(&text, &length));
    for (size_t i = 0; i < problem->block_count; i++) {
        const model_system *system = problem->blocks[i].system;
        char *lines = stock_evidence(problem, system, left_out).timings;
        for (const char *line = lines; line && *line; line = strchr(line, '\n') + 1)
            fprintf(out, "%s/%s: %.*s\n", model_system_name(system),
                    link_parameter(system, 0, "name").text, (int)strcspn(line, "\n"), line);
        free(lines);
    }
    fclose(out);
    return text;
}
