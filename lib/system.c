/* Opening, deriving and closing systems. */
#include "system.h"

#include "database/consistency.h"
#include "database/correction_text.h"
#include "database/loader.h"
#include "error.h"

#include <stdlib.h>

/* Publishes a system whose draft has loaded, or frees one that has not. */
static model_status finish(model_system *fresh, model_status status, const model_system *base,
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
    if (status == MODEL_OK)
        status = correction_read(state, &fresh->correction, error);
    bool has_cache = status == MODEL_OK && !base && !fresh->correction;
    fresh->cache = has_cache ? malloc(sizeof *fresh->cache) : NULL;
    if (has_cache && !fresh->cache)
        status = FAIL_NO_MEMORY(error);
    if (status != MODEL_OK) {
        model_system_close(fresh);
        return status;
    }
    cost_model_build(&fresh->model, &state->description, base ? &base->model : NULL);
    if (fresh->cache)
        group_cache_build(fresh->cache, &fresh->model);
    list_parameters(state, 0, SECTION_COUNT, &fresh->parameters);
    *system = fresh;
    return MODEL_OK;
}

model_system *blank_system(void)
{
    model_system *fresh = malloc(sizeof *fresh);
    if (!fresh)
        return NULL;
    fresh->cache = NULL;
    fresh->correction = NULL;
    draft_start(&fresh->state);
    return fresh;
}

model_status model_system_open(const char *name_or_path, model_system **system, model_error *error)
{
    if (!name_or_path || !system)
        return FAIL(error, MODEL_ERROR_ARGUMENT, "a system's name and an output are needed");
    model_system *fresh = blank_system();
    if (!fresh)
        return FAIL_NO_MEMORY(error);
    model_status status = load_entry(&fresh->state, SECTION_SYSTEM, name_or_path, NULL, error);
    return finish(fresh, status, NULL, system, error);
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
    return finish(fresh, load_file(&fresh->state, SECTION_SYSTEM, &file, error), NULL, system,
                  error);
}

model_status model_system_derive(const model_system *base, const model_override *overrides,
                                 size_t count, model_system **derived, model_error *error)
{
    if (!base || (!overrides && count) || !derived)
        return FAIL(error, MODEL_ERROR_ARGUMENT,
                    "a system, its overrides and an output are needed");
    model_system *fresh = malloc(sizeof *fresh);
    if (!fresh)
        return FAIL_NO_MEMORY(error);
    fresh->state = base->state;
    model_status status = text_pool_copy(&fresh->state.texts, &base->state.texts)
                              ? load_overrides(&fresh->state, overrides, count, error)
                              : FAIL_NO_MEMORY(error);
    return finish(fresh, status, base, derived, error);
}

void model_system_close(model_system *system)
{
    if (!system)
        return;
    free(system->cache);
    free(system->correction);
    free(system->state.texts.bytes);
    free(system);
}
