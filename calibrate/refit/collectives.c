/* The refit to timings of collectives, which also sets the interval and the evidence. */
#include "refit/database.h"

#include "fit/evidence_record.h"
#include "measure/support/allocate.h"
#include "measure/text/line_words.h"
#include "models/collective/kernel.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A run's weights sum to 1, but to less for a shorter run than the first, and to more for a longer
 * one than the second. */
static const double SHORT_RUN_TIMINGS = 8;
static const double LONG_RUN_TIMINGS = 100;
static const double LARGE_SIZE_WEIGHT = 1.3;

/* Only a cross-validation fills the last columns. */
enum {
    CROSS_VALIDATION_COLUMNS = 4
};

static const table_column columns[] = {
    {"timings_are", "timings\nwere", STYLE_TEXT},
    {"by", NULL, STYLE_TEXT},
    {"name", "system or\nevidence", STYLE_TEXT},
    {"timings", "timings", STYLE_NUMBER},
    {"mean_error_fraction", "mean\nerror", STYLE_PERCENT},
    {"small_error_fraction", "up to\n128 KiB", STYLE_PERCENT},
    {"middle_error_fraction", "middle\nsizes", STYLE_PERCENT},
    {"large_error_fraction", "from\n64 MiB", STYLE_PERCENT},
    {"coverage_fraction", "inside\ninterval", STYLE_PERCENT},
    {"median_high_over_low", "median\nhigh/low", STYLE_TWO_DECIMALS},
    {"many_nodes_error_fraction", "from\n4 nodes", STYLE_PERCENT},
    {"bias_across_nodes_fraction", "bias across\nnodes", STYLE_SIGNED_PERCENT},
};

static int by_kernel_system_and_place(const void *first, const void *second)
{
    const measurement *left = &((const sample *)first)->timing;
    const measurement *right = &((const sample *)second)->timing;
    int order = (int)left->query.kernel - (int)right->query.kernel;
    if (order == 0)
        order = strcmp(left->system, right->system);
    if (order == 0)
        order = strcmp(left->file, right->file);
    return order != 0 ? order : (left->line > right->line) - (left->line < right->line);
}

/* Only collectives inform the stock constants, which are all software costs. */
static void keep_collectives(sample_list *timings, const char *system)
{
    model_error reason = {.message = ""};
    size_t kept = 0;
    for (sample *item = timings->items; item < timings->items + timings->count; item++) {
        measurement *timing = &item->timing;
        if (!timing->system[0] && !system)
            die("%s:%ld: names no system; pass --system", timing->file, timing->line);
        timing->system = timing->system[0] ? timing->system : system;
        if (measurement_is_comparable(timing, NULL, &reason))
            timings->items[kept++] = *item;
    }
    if (kept == 0)
        die("no timing can be fitted: %s", reason.message);
    if (kept < timings->count)
        warn_user("%zu timings are left out: %s", timings->count - kept, reason.message);
    timings->count = kept;
    qsort(timings->items, kept, sizeof(sample), by_kernel_system_and_place);
}

/* A run that times a kernel times the library only where the engine fell back to it. Those few
 * sizes are no sweep of the library, and must not move its constants. */
static void drop_fallbacks(sample_list *timings)
{
    name_list kernel_runs = {0};
    for (size_t i = 0; i < timings->count; i++)
        if (timings->items[i].timing.query.kernel)
            name_list_position(&kernel_runs, timings->items[i].timing.run);
    size_t kept = 0;
    for (const sample *item = timings->items; item < timings->items + timings->count; item++)
        if (item->timing.query.kernel || !name_list_has(&kernel_runs, item->timing.run))
            timings->items[kept++] = *item;
    timings->count = kept;
    name_list_clear(&kernel_runs);
}

/* Each run counts about the same, however many timings it has. */
static void weigh_runs(sample_span samples)
{
    name_list runs = {0};
    double *timings = allocate(samples.count, sizeof *timings);
    for (size_t i = 0; i < samples.count; i++)
        timings[name_list_position(&runs, samples.items[i].timing.run)]++;
    for (sample *item = samples.items; item < samples.items + samples.count; item++) {
        double count = timings[name_list_position(&runs, item->timing.run)];
        item->weight = sqrt(fmax(count / LONG_RUN_TIMINGS, 1)) / fmax(count, SHORT_RUN_TIMINGS);
        if (!item->timing.query.kernel && size_band_of(item->timing.query.bytes) == BAND_LARGE)
            item->weight *= LARGE_SIZE_WEIGHT;
    }
    free(timings);
    name_list_clear(&runs);
}

/* A system's timings, without the fold `left_out`, are those of the blocks that have its name. With
 * none it is `extrapolated` if another system with the same innermost link has some. */
static evidence_record system_evidence(const fit_problem *problem, const model_system *system,
                                       size_t left_out)
{
    const char *link = link_parameter(system, 0, "name").text;
    sample_list own = {0};
    bool has_relative = false;
    for (size_t i = 0; i < problem->block_count; i++) {
        const fit_block *block = &problem->blocks[i];
        bool is_own = strcmp(model_system_name(system), model_system_name(block->system)) == 0;
        bool is_relative = strcmp(link, link_parameter(block->system, 0, "name").text) == 0;
        for (size_t j = 0; j < block->samples.count; j++) {
            bool was_seen = block->samples.items[j].fold != left_out;
            has_relative |= was_seen && is_relative;
            if (was_seen && is_own)
                sample_list_add(&own, &block->samples.items[j].timing);
        }
    }
    sample_span timings = {own.items, own.count};
    samples_sort_by_curve(timings);
    evidence_record record = evidence_record_of(system, timings);
    sample_list_clear(&own);
    if (!record.timings && has_relative)
        record.basis = MODEL_EVIDENCE_EXTRAPOLATED;
    return record;
}

/* A kernel's evidence has the lines of every system, each after "SYSTEM/LINK: ". */
static evidence_record evidence_of(const database *stock, const model_system *system,
                                   size_t left_out)
{
    if (!stock->kernel)
        return system_evidence(&stock->problem, system, left_out);
    evidence_record record = {0};
    size_t length = 0;
    FILE *out = must_have(open_memstream(&record.timings, &length));
    for (size_t i = 0; i < stock->problem.block_count; i++) {
        const model_system *timed = stock->problem.blocks[i].system;
        char *lines = system_evidence(&stock->problem, timed, left_out).timings;
        for (const char *line = lines; line && *line; line = strchr(line, '\n') + 1)
            fprintf(out, "%s/%s: %.*s\n", model_system_name(timed),
                    link_parameter(timed, 0, "name").text, (int)strcspn(line, "\n"), line);
        free(lines);
    }
    fclose(out);
    return record;
}

/* Gives each part's system the evidence of the timings that its fit saw. */
static void set_evidence(const database *stock, held_out_list list, bool is_unseen)
{
    for (held_out *part = list.parts; part < list.parts + list.count; part++) {
        if (part->samples.count == 0)
            continue;
        size_t left_out = is_unseen ? part->samples.items->fold : stock->job->left_out;
        evidence_record record = evidence_of(stock, part->system, left_out);
        held_out_set_evidence(part, &record);
        free(record.timings);
    }
}

static char *evidence_yaml(const database *stock, const char *file)
{
    model_error error;
    model_system *system = NULL;
    die_unless(stock->kernel || model_system_open(file, &system, &error) == MODEL_OK, &error);
    evidence_record record = evidence_of(stock, system, stock->job->left_out);
    model_system_close(system);
    yaml_writer *yaml = yaml_writer_open();
    if (stock->kernel)
        yaml_write_lines(yaml, "timed", record.timings);
    else
        evidence_record_write(yaml, &record, "the timings that the database was fitted to");
    free(record.timings);
    return yaml_writer_close(yaml);
}

static bool is_width(const database *stock, size_t index, int width)
{
    return ends_with(stock->problem.constants[index].name, width_keys[width]);
}

/* Fits each parameter of the interval that some file marks as fitted, to one value for them all. */
static interval_widths fit_interval(database *stock)
{
    unsigned fitted = 0;
    for (size_t i = 0; i < stock->problem.constant_count; i++)
        for (int width = 0; width < WIDTH_COUNT; width++)
            fitted |= (unsigned)is_width(stock, i, width) << width;
    interval_widths widths = interval_fit(stock->unseen, stock->seen, fitted);
    for (size_t i = 0; i < stock->problem.constant_count; i++)
        for (int width = 0; width < WIDTH_COUNT; width++)
            if (is_width(stock, i, width))
                database_set(stock, i, widths.of[width]);
    return widths;
}

static void add_rows(const database *stock, bool of_unseen, score *scores, score_grouping grouping)
{
    size_t count = 0;
    score_summary *groups = score_groups(scores, grouping, &count);
    for (const score_summary *group = groups; count > 0; group++, count--) {
        json_t *row = json_add_row(stock->job->rows);
        json_put_text(row, "timings_are", of_unseen ? "left out" : "fitted");
        json_put_text(row, "kernel", model_word(MODEL_WORDS_KERNEL, (int)stock->kernel));
        json_put_text(row, "by", grouping == SCORE_OVERALL ? "all" : grouping_words[grouping]);
        json_put_text(row, "name", group->name);
        json_put_integer(row, "timings", (json_int_t)group->timings);
        json_put_number(row, "mean_error_fraction", group->mean_error);
        json_put_number(row, "small_error_fraction", group->band_error[BAND_SMALL]);
        json_put_number(row, "middle_error_fraction", group->band_error[BAND_MIDDLE]);
        json_put_number(row, "large_error_fraction", group->band_error[BAND_LARGE]);
        if (stock->job->cross_validate) {
            json_put_number(row, "coverage_fraction", group->coverage);
            json_put_number(row, "median_high_over_low", group->median_high_over_low);
            json_put_number(row, "many_nodes_error_fraction", group->many_nodes_error);
            json_put_number(row, "bias_across_nodes_fraction", group->bias_across_nodes);
        }
    }
    free(groups);
}

static void add_errors(const database *stock, interval_widths widths)
{
    score *seen = held_out_score(stock->seen, widths);
    score *unseen = held_out_score(stock->unseen, widths);
    add_rows(stock, false, seen, SCORE_OVERALL);
    add_rows(stock, true, unseen, SCORE_OVERALL);
    add_rows(stock, true, unseen, SCORE_BY_EVIDENCE);
    add_rows(stock, false, seen, SCORE_BY_SYSTEM);
    add_rows(stock, true, unseen, SCORE_BY_SYSTEM);
    if (stock->job->format != FORMAT_TABLE) {
        add_rows(stock, false, seen, SCORE_BY_RUN);
        add_rows(stock, true, unseen, SCORE_BY_RUN);
    }
    score_free(seen);
    score_free(unseen);
}

static void refit_kernel(const refit_job *job, model_kernel kernel, sample_span own,
                         const option_values *entries)
{
    database stock = database_open(job, MODEL_STANDING_FITTED, kernel);
    database_add_systems(&stock, own);
    database_fit(&stock, entries);
    set_evidence(&stock, stock.seen, false);
    set_evidence(&stock, stock.unseen, true);
    add_errors(&stock, job->cross_validate ? fit_interval(&stock) : (interval_widths){{0}});
    /* With --only, the timings need not be all that the library's evidence rests on. */
    database_rewrite(&stock, kernel || job->only.count == 0 ? evidence_yaml : NULL);
    database_close(&stock);
}

/* The entries of --only that a kernel's fit may move: its own, or for the library any other. */
static option_values entries_of(const option_values *only, model_kernel kernel)
{
    option_values own = {0};
    for (size_t i = 0; i < only->count; i++) {
        int named = MODEL_KERNEL_LIBRARY;
        if (starts_with(only->items[i], "kernels/"))
            model_parse_word(MODEL_WORDS_KERNEL, only->items[i] + strlen("kernels/"), &named, NULL);
        if (named == (int)kernel)
            own.items[own.count++] = only->items[i];
    }
    return own;
}

/* The library comes first, since the kernels' costs build on it. Each has a fit of its own, so no
 * kernel's timings move another's constants, or the library's. */
static void refit_each_kernel(refit_job *job)
{
    sample_span all = {job->samples.items, job->samples.count};
    for (int kernel = 0; kernel < KERNEL_COUNT; kernel++) {
        sample_span own = samples_of_kernel(all, kernel);
        option_values entries = entries_of(&job->only, kernel);
        if (own.count == 0 && entries.count > 0)
            die("--only: no timing bears on %s", entries.items[0]);
        if (own.count == 0 || (job->only.count > 0 && entries.count == 0))
            continue;
        weigh_runs(own);
        refit_kernel(job, kernel, own, &entries);
        job->hwdb = job->output ? job->output : job->hwdb; /* the next fit changes the copy */
        job->output = NULL;
    }
}

void refit_to_collectives(refit_job *job, char *const *paths, size_t count)
{
    model_error error;
    die_unless(sample_list_read(&job->samples, paths, count, job->hints, &error), &error);
    keep_collectives(&job->samples, job->system);
    drop_fallbacks(&job->samples);
    sources_assign(job);
    sources_choose_left_out(job);
    refit_each_kernel(job);
    table_column shown[COUNT_OF(columns) + 1];
    size_t shown_count = COUNT_OF(columns) - (job->cross_validate ? 0 : CROSS_VALIDATION_COLUMNS);
    memcpy(shown, columns, sizeof columns);
    const json_t *last = json_array_get(job->rows, json_array_size(job->rows) - 1);
    if (strcmp(json_text_at(last, "kernel"), "library") != 0)
        shown[shown_count++] = (table_column){"kernel", "kernel", STYLE_TEXT};
    table_print_named(stdout, job->format, "errors", shown, shown_count, job->rows);
}
