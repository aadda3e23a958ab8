/* Opening, deriving and closing systems. */
#include "system.h"

#include "database/correction_text.h"
#include "database/evidence_text.h"
#include "database/loader.h"
#include "error.h"
#include "group_cache.h"

#include <stdlib.h>
#include <string.h>

static model_status read_evidence(model_system *fresh, const model_system *base, model_error *error)
{
    int base_count = base ? base->state.setting_count : 0;
    model_status status = MODEL_OK;
    for (int kernel = 0; status == MODEL_OK && kernel < KERNEL_COUNT; kernel++) {
        const timed_table *inherited = base ? base->timed[kernel] : NULL;
        timed_table **table = &fresh->timed[kernel];
        status = kernel ? kernel_evidence_read(&fresh->state, kernel, inherited, base_count, table,
                                               error)
                        : evidence_read(&fresh->state, inherited, base_count, table, error);
        fresh->model.timed[kernel] = *table;
    }
    return status;
}

model_status build_or_free(model_system *fresh, model_status status, const model_system *base,
                           model_system **system, model_error *error)
{
    draft *state = &fresh->state;
    if (status == MODEL_OK && state->texts.out_of_memory)
        status = FAIL_NO_MEMORY(error);
    if (status == MODEL_OK) {
        draft_sort_tiers(state);
        draft_default_roles(state);
        status = check_system(state, error);
    }
    fresh->correction = NULL;
    memset((void *)fresh->timed, 0, sizeof fresh->timed);
    if (status == MODEL_OK)
        status = read_evidence(fresh, base, error);
    if (status == MODEL_OK)
        status = correction_read(state, base ? base->correction : NULL,
                                 base ? base->state.setting_count : 0, &fresh->correction, error);
    fresh->cache = group_cache_create();
    if (status == MODEL_OK && !fresh->cache)
        status = FAIL_NO_MEMORY(error);
    if (status != MODEL_OK) {
        model_system_close(fresh);
        return status;
    }
    for (int kernel = 0; kernel < KERNEL_COUNT; kernel++)
        fresh->model.bases[kernel] = fresh->timed[kernel]->basis;
    fresh->model.correction = fresh->correction;
    cost_model_build(&fresh->model, &state->description, base ? &base->model : NULL);
    draft_list_parameters(state, SECTION_SYSTEM, &fresh->parameters);
    evidence_unlist_replaced(state, &fresh->parameters);
    *system = fresh;
    return MODEL_OK;
}

model_system *blank_system(void)
{
    model_system *fresh = calloc(1, sizeof *fresh);
    if (fresh)
        draft_init(&fresh->state);
    return fresh;
}

model_system *unbuilt_copy(const model_system *base)
{
    model_system *fresh = malloc(sizeof *fresh);
    if (!fresh)
        return NULL;
    fresh->state = base->state;
    if (text_pool_copy(&fresh->state.texts, &base->state.texts))
        return fresh;
    free(fresh);
    return NULL;
}

model_status model_system_open(const char *name_or_path, model_system **system, model_error *error)
{
    if (!name_or_path || !system)
        return FAIL(error, MODEL_ERROR_ARGUMENT, "a system's name and an output are needed");
    model_system *fresh = blank_system();
    if (!fresh)
        return FAIL_NO_MEMORY(error);
    model_status status = load_entry(&fresh->state, SECTION_SYSTEM, name_or_path, NULL, error);
    return build_or_free(fresh, status, NULL, system, error);
}

model_status model_system_open_text(const char *yaml, size_t length_bytes, model_system **system,
                                    model_error *error)
{
    if (!yaml || !system)
        return FAIL(error, MODEL_ERROR_ARGUMENT, "a text and an output are needed");
    model_system *fresh = blank_system();
    if (!fresh)
        return FAIL_NO_MEMORY(error);
    entry_file file = {
        .label = "text", .yaml = (const unsigned char *)yaml, .length_bytes = length_bytes};
    model_status status = load_file(&fresh->state, SECTION_SYSTEM, &file, error);
    return build_or_free(fresh, status, NULL, system, error);
}

model_status model_system_derive(const model_system *base, const model_override *overrides,
                                 size_t count, model_system **derived, model_error *error)
{
    if (!base || (!overrides && count) || !derived)
        return FAIL(error, MODEL_ERROR_ARGUMENT,
                    "a system, its overrides and an output are needed");
    model_system *fresh = unbuilt_copy(base);
    if (!fresh)
        return FAIL_NO_MEMORY(error);
    return build_or_free(fresh, load_overrides(&fresh->state, overrides, count, error), base,
                         derived, error);
}

void model_system_close(model_system *system)
{
    if (!system)
        return;
    free(system->cache);
    free(system->correction);
    for (int kernel = 0; kernel < KERNEL_COUNT; kernel++)
        free(system->timed[kernel]);
    free(system->state.texts.bytes);
    free(system);
}
