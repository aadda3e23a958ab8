#include "refit/database.h"

#include "fit/least_squares.h"
#include "measure/support/allocate.h"
#include "measure/text/line_words.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>

/* In the logarithm: a constant is expected within a factor of about 1.8 of its prior. */
static const double PRIOR_WIDTH = 0.6;

/* The same constant of a related entry is a better guess than a round figure. */
static const double INHERITED_WIDTH_SCALE = 0.5;

/* Close to the mean of |predicted / measured - 1|, by which predictions are judged. That measure
 * itself, a skew of 1, rewards optimism. */
static const fit_loss COLLECTIVES_LOSS = {.softness = 0.05, .skew = 0.4, .prior_weight = 0.009};
static const double COLLECTIVES_TOLERANCE = 2e-4;

/* A group of runs weighs 1. Whole groups are off together, so the priors count for more. */
static const fit_loss RUNS_LOSS = {.softness = 0.03, .skew = 0.4, .prior_weight = 0.016};
static const double RUNS_TOLERANCE = 5e-4;

size_t database_find_constant(const database *self, const char *file, const char *key)
{
    for (size_t i = 0; i < self->problem.constant_count; i++)
        if (strcmp(self->places[i].key, key) == 0 && strcmp(self->places[i].file, file) == 0)
            return i;
    return NO_CONSTANT;
}

void database_set(database *self, size_t index, double value)
{
    constant *which = &self->problem.constants[index];
    which->coordinate = constant_coordinate(which, value);
    which->is_free = true;
}

const char *database_path_within(const database *self, const char *file)
{
    return file + strlen(self->job->hwdb) + 1;
}

static bool is_entry(const database *self, const char *file, const char *entry)
{
    const char *within = database_path_within(self, file);
    return starts_with(within, entry) && strcmp(within + strlen(entry), ".yaml") == 0;
}

bool database_has_evidence_in(const database *self, const char *file)
{
    if (!self->kernel)
        return starts_with(database_path_within(self, file), "systems/");
    char entry[64];
    snprintf(entry, sizeof entry, "kernels/%s", model_word(MODEL_WORDS_KERNEL, (int)self->kernel));
    return is_entry(self, file, entry);
}

/* Adds a constant, if it is written in the file being read and not in one that it extends. */
static void note_parameter(const model_parameter *parameter, void *context)
{
    database *self = context;
    const char *file = self->files.names[self->files.count - 1];
    bool is_own = self->kernel ? database_has_evidence_in(self, file)
                               : !starts_with(database_path_within(self, file), "kernels/");
    bool is_width =
        self->standing == MODEL_STANDING_FITTED && contains(parameter->name, "interval.");
    if (!is_own || parameter->standing != self->standing || strcmp(parameter->origin, file) != 0 ||
        !(parameter->value > 0 || is_width))
        return;
    size_t index = problem_add_constant(&self->problem, parameter, PRIOR_WIDTH);
    constant *added = &self->problem.constants[index];
    if (parameter->prior > 0)
        added->prior = constant_coordinate(added, parameter->prior);
    self->places = grow(self->places, index, sizeof *self->places);
    self->places[index] = (value_place){file, lasting_text("%s", parameter->origin_key),
                                        lasting_text("%s", parameter->prior_origin)};
}

static void read_part(database *self, model_part part, const char *subfolder)
{
    glob_t found = {0};
    glob(lasting_text("%s/%s/*.yaml", self->job->hwdb, subfolder), 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        model_error error;
        name_list_position(&self->files, found.gl_pathv[i]);
        if (model_part_visit(part, found.gl_pathv[i], note_parameter, self, &error) != MODEL_OK)
            die("%s", error.message);
    }
    globfree(&found);
}

database database_open(const refit_job *job, model_standing standing, model_kernel kernel)
{
    const char *folder = job->hwdb;
    if (strpbrk(folder, ":*?[\\"))
        die("%s: a database's path cannot hold any of : * ? [ \\", folder);
    setenv("FLITWISE_PATH", folder, 1);
    fit_loss loss = standing == MODEL_STANDING_TUNED ? RUNS_LOSS : COLLECTIVES_LOSS;
    database self = {job, standing, kernel, .problem = {.loss = loss, .uses_logits = true}};
    read_part(&self, MODEL_PART_ACCELERATOR, "accelerators");
    read_part(&self, MODEL_PART_LIBRARY, "libraries");
    read_part(&self, MODEL_PART_KERNEL, "kernels");
    read_part(&self, MODEL_PART_FRAMEWORK, "frameworks");
    read_part(&self, MODEL_PART_ENGINE, "engines");
    read_part(&self, MODEL_PART_LINK, "links");
    read_part(&self, MODEL_PART_SYSTEM, "systems");
    if (self.problem.constant_count == 0 && kernel)
        die("%s/kernels/%s.yaml is missing, or has no value whose standing is fitted", folder,
            model_word(MODEL_WORDS_KERNEL, (int)kernel));
    if (self.problem.constant_count == 0)
        die("%s: no YAML file in its folders, such as libraries/ or accelerators/, has a value "
            "whose standing is %s",
            folder, model_word(MODEL_WORDS_STANDING, (int)standing));
    for (size_t i = 0; i < self.problem.constant_count; i++) {
        constant *child = &self.problem.constants[i];
        child->parent =
            database_find_constant(&self, self.places[i].prior_file, self.places[i].key);
        if (child->parent != NO_CONSTANT)
            child->prior_width *= INHERITED_WIDTH_SCALE;
    }
    return self;
}

void database_close(database *self)
{
    problem_clear(&self->problem);
    free(self->places);
    held_out_free(self->seen);
    held_out_free(self->unseen);
    name_list_clear(&self->files);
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

static void add_system(database *self, sample_span samples)
{
    const measurement *first = &samples.items->timing;
    model_system *system = NULL;
    model_error error;
    if (model_system_open(first->system, &system, &error) != MODEL_OK)
        die("%s:%ld: %s", first->file, first->line, error.message);
    samples = without_fallbacks(system, samples);
    fit_block *block = problem_add_block(&self->problem, system, samples);
    for (size_t i = 0; i < model_system_parameter_count(system); i++) {
        model_parameter parameter = parameter_at(system, i);
        size_t index = database_find_constant(self, parameter.origin, parameter.origin_key);
        if (index != NO_CONSTANT && !contains(parameter.name, "interval."))
            block_bind(block, parameter.name, index);
    }
    for (const sample *item = samples.items; item < samples.items + samples.count; item++)
        if (!item->predict && model_query_check(system, &item->timing.query, &error) != MODEL_OK)
            die("%s:%ld: %s", item->timing.file, item->timing.line, error.message);
}

void database_add_systems(database *self, sample_span all)
{
    for (size_t first = 0, end = 0; first < all.count; first = end) {
        while (end < all.count &&
               strcmp(all.items[end].timing.system, all.items[first].timing.system) == 0)
            end++;
        add_system(self, (sample_span){all.items + first, end - first});
    }
}

static void hold_other_entries(database *self, const option_values *entries)
{
    bool is_used[MAX_REPEATS] = {false};
    for (size_t index = 0; index < self->problem.constant_count; index++) {
        bool *is_free = &self->problem.constants[index].is_free;
        bool is_named = false;
        for (size_t i = 0; *is_free && i < entries->count; i++)
            if (is_entry(self, self->places[index].file, entries->items[i]))
                is_named = is_used[i] = true;
        *is_free = is_named;
    }
    for (size_t i = 0; i < entries->count; i++)
        if (!is_used[i])
            die("--only: %s/%s.yaml has no fitted constant that these timings depend on",
                self->job->hwdb, entries->items[i]);
}

/* Frees the constants to fit, and puts each at its prior. */
static void select_constants(database *self, const option_values *entries)
{
    fit_problem *problem = &self->problem;
    constant *constants = problem->constants;
    const fit_block *end = problem->blocks + problem->block_count;
    for (const fit_block *block = problem->blocks; block < end; block++)
        for (size_t i = 0; i < block->binding_count; i++)
            for (size_t at = block->bindings[i].constant; at != NO_CONSTANT;
                 at = constants[at].parent)
                constants[at].is_free = true;
    if (problem_free_count(problem) == 0)
        die("these timings depend on no fitted constant in %s", self->job->hwdb);
    if (!self->kernel && entries->count > 0)
        hold_other_entries(self, entries);
    problem_start_at_priors(problem);
    for (const fit_block *block = problem->blocks; block < end; block++) {
        model_error error;
        model_system *system = block_derive(problem, block, &error);
        if (!system)
            die("cannot fit %s", error.message);
        model_system_close(system);
    }
}

/* Fills a part for each block, with its samples `inside` the fold or else outside it. */
static void fill_parts(held_out *parts, const fit_problem *fitted, size_t fold, bool inside)
{
    for (size_t i = 0; i < fitted->block_count; i++) {
        parts[i].samples = samples_of_fold(fitted->blocks[i].samples, fold, inside);
        if (parts[i].samples.count > 0)
            parts[i].system = must_have(block_derive(fitted, &fitted->blocks[i], NULL));
    }
}

/* Fits `problem` to the samples outside the fold, and fills that fold's parts of `unseen`. */
static void fit_without(database *self, fit_problem *problem, size_t fold)
{
    fit_problem training = *problem; /* it shares the constants */
    training.blocks = allocate(problem->block_count, sizeof(fit_block));
    for (size_t i = 0; i < problem->block_count; i++) {
        training.blocks[i] = problem->blocks[i];
        training.blocks[i].samples = samples_of_fold(problem->blocks[i].samples, fold, false);
    }
    bool is_tuned = self->standing == MODEL_STANDING_TUNED;
    least_squares_solve(&training, is_tuned ? RUNS_TOLERANCE : COLLECTIVES_TOLERANCE);
    if (!is_tuned) {
        least_squares_jump(&training);
        least_squares_solve(&training, COLLECTIVES_TOLERANCE);
    }
    for (size_t i = 0; i < problem->block_count; i++)
        free(training.blocks[i].samples.items);
    free(training.blocks);
    if (fold != NO_FOLD)
        fill_parts(&self->unseen.parts[fold * problem->block_count], problem, fold, true);
}

/* Each fold starts from the priors, so that nothing learned from it helps to predict it. */
static void predict_fold(size_t fold, void *context)
{
    database *self = context;
    fit_problem trial = trial_of(&self->problem);
    bool has_samples = false; /* a source may have timed only other kernels */
    for (size_t i = 0; i < trial.block_count; i++)
        for (size_t j = 0; j < trial.blocks[i].samples.count; j++)
            has_samples |= trial.blocks[i].samples.items[j].fold == fold;
    if (has_samples)
        fit_without(self, &trial, fold);
    trial_free(&trial);
}

void database_fit(database *self, const option_values *entries)
{
    const refit_job *job = self->job;
    select_constants(self, entries);
    self->seen = held_out_create(self->problem.block_count);
    self->unseen = held_out_create(self->problem.block_count * job->sources.count);
    if (job->cross_validate)
        for_each_fold(job->sources.count, predict_fold, self);
    fit_without(self, &self->problem, job->left_out);
    fill_parts(self->seen.parts, &self->problem, job->left_out, false);
}
