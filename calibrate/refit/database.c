#include "refit/database.h"

#include "fit/parameter_text.h"
#include "measure/support/allocate.h"
#include "measure/text/line_words.h"

#include <glob.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* In the logarithm: a constant is expected within a factor of about 1.8 of its prior. */
static const double PRIOR_WIDTH = 0.6;

/* The same constant of a related entry is a better guess than a round figure. */
static const double INHERITED_WIDTH_SCALE = 0.5;

size_t database_find_constant(const database *self, const char *file, const char *key)
{
    for (const value_place *place = self->places; place < self->places + self->place_count; place++)
        if (strcmp(place->key, key) == 0 && strcmp(place->file, file) == 0)
            return place->constant;
    return NO_CONSTANT;
}

static size_t add_constant(database *self, const model_parameter *parameter)
{
    size_t index = problem_add_constant(&self->problem, parameter, PRIOR_WIDTH);
    constant *added = &self->problem.constants[index];
    added->unit = name_list_keep(&self->texts, parameter->unit);
    if (parameter->prior > 0)
        added->prior = constant_coordinate(added, parameter->prior);
    return index;
}

/* The parameter may be named as in a library's file or as in a system's. */
static bool is_width(const model_parameter *parameter, int width)
{
    const char *key = strstr(parameter->name, "interval.");
    return key && strcmp(key, width_keys[width]) == 0;
}

static bool is_entry(const database *self, const char *file, const char *entry)
{
    const char *below = file + strlen(self->folder) + 1;
    return starts_with(below, entry) && strcmp(below + strlen(entry), ".yaml") == 0;
}

bool database_is_kernel_file(const database *self, const char *file)
{
    char entry[64];
    snprintf(entry, sizeof entry, "kernels/%s", model_word(MODEL_WORDS_KERNEL, (int)self->kernel));
    return is_entry(self, file, entry);
}

/* Records a fitted value, if it is written in the file being read and not in one that it extends.
 */
static void note_parameter(const model_parameter *parameter, void *context)
{
    database *self = context;
    if (parameter->standing != (self->is_tuned ? MODEL_STANDING_TUNED : MODEL_STANDING_FITTED) ||
        strcmp(parameter->origin, self->files.names[self->files.count - 1]) != 0)
        return;
    if (self->kernel ? !database_is_kernel_file(self, parameter->origin)
                     : starts_with(parameter->origin + strlen(self->folder), "/kernels/"))
        return;
    value_place place = {name_list_keep(&self->texts, parameter->origin),
                         name_list_keep(&self->texts, parameter->origin_key),
                         name_list_keep(&self->texts, parameter->prior_origin), NO_CONSTANT, 0};
    if (self->is_tuned ? parameter->value > 0 : is_fitted_cost(parameter))
        place.constant = add_constant(self, parameter);
    else
        while (place.width < WIDTH_COUNT && !is_width(parameter, place.width))
            place.width++;
    if (place.width == WIDTH_COUNT)
        return;
    self->places = grow(self->places, self->place_count, sizeof place);
    self->places[self->place_count++] = place;
}

static bool read_part(database *self, model_part part, const char *subfolder, model_error *error)
{
    char pattern[PATH_MAX];
    snprintf(pattern, sizeof pattern, "%s/%s/*.yaml", self->folder, subfolder);
    glob_t found = {0};
    glob(pattern, 0, NULL, &found);
    bool ok = true;
    for (size_t i = 0; ok && i < found.gl_pathc; i++) {
        name_list_position(&self->files, found.gl_pathv[i]);
        ok = model_part_visit(part, found.gl_pathv[i], note_parameter, self, error) == MODEL_OK;
    }
    globfree(&found);
    return ok;
}

/* Ties a constant to the same one in the entry that its file extends, if that is its prior. */
static void link_to_parent(database *self, const value_place *place)
{
    if (place->constant == NO_CONSTANT)
        return;
    constant *child = &self->problem.constants[place->constant];
    child->parent = database_find_constant(self, place->prior_file, place->key);
    if (child->parent != NO_PARENT)
        child->prior_width *= INHERITED_WIDTH_SCALE;
}

static bool read_folder(database *self, model_error *error)
{
    const char *folder = self->folder;
    if (strpbrk(folder, ":*?[\\"))
        return error_set(error, "%s: a database's path cannot hold any of : * ? [ \\", folder);
    setenv("FLITWISE_PATH", folder, 1);
    if (!read_part(self, MODEL_PART_ACCELERATOR, "accelerators", error) ||
        !read_part(self, MODEL_PART_LIBRARY, "libraries", error) ||
        !read_part(self, MODEL_PART_KERNEL, "kernels", error) ||
        !read_part(self, MODEL_PART_FRAMEWORK, "frameworks", error) ||
        !read_part(self, MODEL_PART_ENGINE, "engines", error) ||
        !read_part(self, MODEL_PART_LINK, "links", error) ||
        !read_part(self, MODEL_PART_SYSTEM, "systems", error))
        return false;
    for (size_t i = 0; i < self->place_count; i++)
        link_to_parent(self, &self->places[i]);
    return true;
}

bool database_open_tuned(database *self, const char *folder, model_error *error)
{
    *self = (database){.folder = folder, .is_tuned = true, .problem.uses_logits = true};
    return read_folder(self, error) &&
           (self->problem.constant_count > 0 ||
            error_set(error, "%s: no YAML file in it has a value whose standing is tuned", folder));
}

bool database_open(database *self, const char *folder, model_kernel kernel, model_error *error)
{
    *self = (database){.folder = folder, .kernel = kernel, .problem.uses_logits = true};
    if (!read_folder(self, error))
        return false;
    if (kernel && self->problem.constant_count == 0)
        return error_set(error,
                         "%s/kernels/%s.yaml is missing, or has no value whose standing is fitted",
                         folder, model_word(MODEL_WORDS_KERNEL, (int)kernel));
    return self->problem.constant_count > 0 ||
           error_set(error,
                     "%s: no YAML file in its libraries/, links/ or systems/ has a value "
                     "whose standing is fitted",
                     folder);
}

unsigned database_fitted_widths(const database *self)
{
    unsigned fitted = 0;
    for (const value_place *place = self->places; place < self->places + self->place_count; place++)
        fitted |= place->constant == NO_CONSTANT ? 1U << place->width : 0;
    return fitted;
}

fit_block *database_add_block(database *self, model_system *system, sample_span samples)
{
    fit_block *block = problem_add_block(&self->problem, system, samples);
    for (size_t i = 0; i < model_system_parameter_count(system); i++) {
        model_parameter parameter = parameter_at(system, i);
        size_t index = database_find_constant(self, parameter.origin, parameter.origin_key);
        if (index != NO_CONSTANT)
            block_bind(block, parameter.name, index);
    }
    return block;
}

void database_close(database *self)
{
    for (size_t i = 0; i < self->problem.block_count; i++)
        model_system_close((model_system *)self->problem.blocks[i].system);
    problem_clear(&self->problem);
    free(self->places);
    name_list_clear(&self->files);
    name_list_clear(&self->texts);
}

/* Whether the timing is of a kernel that, in the model, falls back to the library at every size. */
static bool always_falls_back(const model_system *system, const model_query *query)
{
    model_group *group = NULL;
    if (!query->kernel || model_group_prepare(system, query, NULL, &group, NULL) != MODEL_OK)
        return false;
    bool can_run = false;
    for (size_t i = 0; i < model_group_candidate_count(group); i++) {
        model_candidate candidate = MODEL_CANDIDATE_INIT;
        model_group_candidate(group, i, 1, &candidate);
        can_run |= candidate.kernel && !candidate.refusal;
    }
    model_group_close(group);
    return !can_run;
}

/* Such timings say nothing of the kernel's constants, its interval or its evidence. */
static sample_span without_fallbacks(const model_system *system, sample_span samples)
{
    size_t kept = 0;
    for (size_t i = 0; i < samples.count; i++)
        if (!always_falls_back(system, &samples.items[i].timing.query))
            samples.items[kept++] = samples.items[i];
    if (kept < samples.count)
        warn_user("%zu timings on %s are left out: their kernel falls back to the library there",
                  samples.count - kept, model_system_name(system));
    return (sample_span){samples.items, kept};
}

bool database_add_system(database *self, sample_span samples, model_error *error)
{
    const measurement *first = &samples.items[0].timing;
    model_system *system = NULL;
    if (model_system_open(first->system, &system, error) != MODEL_OK)
        return error_prefix(error, "%s:%ld: ", first->file, first->line);
    samples = without_fallbacks(system, samples);
    database_add_block(self, system, samples);
    for (const sample *item = samples.items; item < samples.items + samples.count; item++)
        if (model_query_check(system, &item->timing.query, error) != MODEL_OK)
            return error_prefix(error, "%s:%ld: ", item->timing.file, item->timing.line);
    return true;
}

static bool hold_other_entries(database *self, const option_values *entries, model_error *error)
{
    bool is_used[MAX_REPEATS] = {false};
    for (const value_place *place = self->places; place < self->places + self->place_count;
         place++) {
        if (place->constant == NO_CONSTANT)
            continue;
        bool *is_free = &self->problem.constants[place->constant].is_free;
        bool is_named = false;
        for (size_t i = 0; *is_free && i < entries->count; i++)
            if (is_entry(self, place->file, entries->items[i]))
                is_named = is_used[i] = true;
        *is_free = is_named;
    }
    for (size_t i = 0; i < entries->count; i++)
        if (!is_used[i])
            return error_set(error,
                             "--only: %s/%s.yaml has no fitted constant that these timings "
                             "depend on",
                             self->folder, entries->items[i]);
    return true;
}

/* The prior of its furthest free ancestor, or the value of the first ancestor that is held. */
static double inherited_prior(const constant *constants, const constant *which)
{
    while (which->is_free && which->parent != NO_PARENT)
        which = &constants[which->parent];
    return which->is_free ? which->prior : which->coordinate;
}

bool database_select_constants(database *self, const option_values *entries, model_error *error)
{
    fit_problem *problem = &self->problem;
    constant *constants = problem->constants;
    bool frees_any = false;
    for (const fit_block *block = problem->blocks; block < problem->blocks + problem->block_count;
         block++)
        for (size_t i = 0; i < block->binding_count; i++)
            for (size_t at = block->bindings[i].constant; at != NO_PARENT;
                 at = constants[at].parent)
                frees_any = constants[at].is_free = true;
    if (!frees_any)
        return error_set(error, "these timings depend on no fitted constant in %s", self->folder);
    if (!self->kernel && entries->count > 0 && !hold_other_entries(self, entries, error))
        return false;
    for (constant *which = constants; which < constants + problem->constant_count; which++)
        if (which->is_free)
            which->coordinate = inherited_prior(constants, which);
    return true;
}
