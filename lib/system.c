/* Opening, deriving and closing systems. */
#include "system.h"

#include "database/loader.h"
#include "error.h"
#include "group_cache.h"

#include <stdlib.h>
#include <string.h>

model_system *system_start(const model_system *base)
{
    model_system *fresh = malloc(sizeof *fresh);
    if (!fresh)
        return NULL;
    fresh->cache = NULL;
    if (base) {
        fresh->state = base->state;
        fresh->state.memory = arena_share(&base->state.memory);
        fresh->state.base_order = base->state.last_order;
    } else {
        memset(&fresh->state, 0, sizeof fresh->state);
        draft_reset_sections(&fresh->state, SECTION_SYSTEM, SECTION_TIERS);
    }
    return fresh;
}

/* Hands `fresh` to the caller if all went well, and otherwise frees it and finds the status. */
static model_status hand_over(model_system *fresh, bool ok, model_system **system,
                              model_error *error)
{
    model_status status = MODEL_OK;
    if (!fresh || fresh->state.memory.out_of_memory)
        status = FAIL_NO_MEMORY(error);
    else if (!ok)
        status = fresh->state.lacks_file ? MODEL_ERROR_NOT_FOUND : MODEL_ERROR_DESCRIPTION;
    if (status == MODEL_OK)
        *system = fresh;
    else
        model_system_close(fresh);
    return status;
}

bool system_build(model_system *fresh, const model_system *base, model_error *error)
{
    draft *state = &fresh->state;
    const cost_model *base_model = base ? &base->model : NULL;
    draft_finish_tiers(state);
    if (!check_system(state, error) || !read_line_tables(state, base_model, &fresh->model, error))
        return false;
    cost_model_build(&fresh->model, &state->description, base_model);
    draft_list_parameters(state, SECTION_SYSTEM, draft_section_count(state), &fresh->parameters);
    fresh->cache = group_cache_create();
    return fresh->cache || arena_exhausted(&state->memory, error);
}

model_status open_part(model_part part, const char *name_or_path, model_system **system,
                       model_error *error)
{
    model_system *fresh = system_start(NULL);
    int section = part_section(part);
    if (fresh && part == MODEL_PART_LINK)
        draft_add_tier(&fresh->state, "tier");
    bool ok = fresh && load_entry(&fresh->state, section, name_or_path, NULL, error);
    if (ok && part == MODEL_PART_SYSTEM)
        ok = system_build(fresh, NULL, error);
    else if (ok)
        draft_list_parameters(&fresh->state, section, part_end(section), &fresh->parameters);
    return hand_over(fresh, ok, system, error);
}

model_status model_system_open(const char *name_or_path, model_system **system, model_error *error)
{
    if (!name_or_path || !system)
        return FAIL(error, MODEL_ERROR_ARGUMENT, "a system's name and an output are needed");
    return open_part(MODEL_PART_SYSTEM, name_or_path, system, error);
}

model_status model_system_open_text(const char *yaml, size_t length_bytes, model_system **system,
                                    model_error *error)
{
    if (!yaml || !system)
        return FAIL(error, MODEL_ERROR_ARGUMENT, "a text and an output are needed");
    model_system *fresh = system_start(NULL);
    bool ok = fresh && load_system_text(&fresh->state, yaml, length_bytes, error) &&
              system_build(fresh, NULL, error);
    return hand_over(fresh, ok, system, error);
}

model_status model_system_derive(const model_system *base, const model_override *overrides,
                                 size_t count, model_system **derived, model_error *error)
{
    if (!base || (!overrides && count) || !derived)
        return FAIL(error, MODEL_ERROR_ARGUMENT,
                    "a system, its overrides and an output are needed");
    for (size_t i = 0; i < count; i++)
        if (!overrides[i].name)
            return FAIL(error, MODEL_ERROR_ARGUMENT, "override %zu has no name", i);
    model_system *fresh = system_start(base);
    bool ok = fresh && load_overrides(&fresh->state, overrides, count, error) &&
              system_build(fresh, base, error);
    return hand_over(fresh, ok, derived, error);
}

void model_system_close(model_system *system)
{
    if (!system)
        return;
    free(system->cache);
    arena_free(&system->state.memory);
    free(system);
}
