#include "ranking/ranking.h"

#include "measure/support/allocate.h"
#include "measure/support/inputs.h"
#include "measure/support/words.h"

#define DEFAULT_TOP 10

static size_t parse_top(const char *text)
{
    int count = DEFAULT_TOP;
    model_error error;
    if (text && same_word(text, "all"))
        return MODEL_MAX_RANKS;
    if (text && !parse_integer(text, 1, MODEL_MAX_RANKS, &count, &error))
        die("--top: %s", error.message);
    return (size_t)count;
}

void ranking_parse(ranking *self, const ranking_command *command, void *job, void *layout, int argc,
                   char **argv)
{
    *self = (ranking){command, .shape = MODEL_SHAPE_INIT};
    request *flags = &self->flags;
    const char *top = NULL;
    const option_spec files[] = {
        {"model", "FILE", "the model's Hugging Face config.json, or its folder",
         .value = &self->names.model},
        {"measured", "FILE", "correct the predictions with a CSV file of runs that you have timed",
         .value = &self->measured_path},
    };
    const option_spec output[] = {
        {"top", "N", "how many layouts to show for each system, or all (default: 10)",
         .value = &top},
        {"explain", "", "also list the collectives of the best layout", .flag = &flags->explain},
        REPORT_OPTION(&flags->report),
    };
    request_start(flags, true, files, COUNT_OF(files));
    option_spec *job_options = request_add_fields(flags, command->job_fields, job);
    self->gpus = job_options;
    if (command->takes_gpu_list) {
        job_options->value = &self->gpu_list;
        job_options->help = "the number of accelerators, or a list such as 64,128 to compare";
    }
    request_add_fields(flags, command->layout_fields, layout);
    request_add_options(flags, output, COUNT_OF(output));
    request_parse(flags, command->usage, command->description, argc, argv);
    self->names.system = flags->system_names.items[0];
    self->top = parse_top(top);
    if (flags->batch)
        return;
    if (!self->names.model)
        die("%s needs --model, the path of a Hugging Face config.json", argv[0]);
    for (size_t i = 0; command->job_fields[i].name; i++)
        if (command->job_fields[i].is_required && !request_has(flags, &job_options[i]))
            die("%s needs --%s, which is %s", argv[0], job_options[i].name, job_options[i].help);
}

/* A setting under another name would tie a measurement to the wrong layout, and nothing in the
 * output would show it. */
static void warn_of_unread_columns(const char *path, const record_reader *records)
{
    const csv_row *header = record_reader_header(records);
    model_error unread = {0};
    for (size_t i = 0; i < header->count; i++)
        if (record_reader_is_stray(records, i))
            error_append(&unread, "%s'%.40s'", *unread.message ? ", " : "", header->cells[i]);
    if (*unread.message)
        warn_user("%s: columns that are not named after a flag are ignored: %s", input_name(path),
                  unread.message);
}

/* A batch's --system and --model replace every row's, here as in the batch itself. */
const model_runs *ranking_read_measured(ranking *self, record_format format)
{
    if (!self->measured_path)
        return NULL;
    run_names given = self->flags.batch ? self->names : (run_names){0};
    run_reader *run = run_reader_open(self->measured_path, format, given, &self->flags.settings);
    warn_of_unread_columns(self->measured_path, run->records);
    while (run_reader_next(run)) {
        if (!self->command->has_time(run->record))
            continue;
        if (!self->measured)
            self->measured = must_have(model_runs_create());
        if (!run->model ||
            self->command->add_measured(self->measured, run, &run->failure) != MODEL_OK)
            run_reader_refuse(run, &run->failure);
    }
    run_reader_close(run);
    if (!self->measured)
        die("%s: no row has %s; add a column with what you measured", self->measured_path,
            self->command->time_columns);
    return self->measured;
}

static void add_notes(row_causes *notes, const run_reader *run, const row_result *result)
{
    for (size_t i = 0; model_transformer_note(run->model, i); i++)
        row_causes_add(notes, run->cells.file, run->cells.line, "",
                       lasting_text("model: %s", model_transformer_note(run->model, i)));
    for (size_t i = 0; i < MAX_ROW_NOTES; i++)
        if (result->notes[i])
            row_causes_add(notes, run->cells.file, run->cells.line, "", result->notes[i]);
}

int ranking_print_batch(const ranking *self, record_format format)
{
    static row_causes notes;
    static row_causes failures;
    const ranking_command *command = self->command;
    run_reader *run =
        run_reader_open(self->flags.batch, format, self->names, &self->flags.settings);
    batch_output *output = batch_output_start(self->flags.format, run->records,
                                              command->batch_columns, command->batch_column_count);
    while (run_reader_next(run)) {
        row_result result = {0};
        bool is_predicted =
            run->model && command->predict_row(run, &result, &run->failure) == MODEL_OK;
        if (is_predicted)
            add_notes(&notes, run, &result);
        else
            row_causes_add(&failures, run->cells.file, run->cells.line, "", run->failure.message);
        batch_output_add(output, &run->cells, run->record, is_predicted ? result.answers : NULL);
    }
    batch_output_finish(output);
    run_reader_close(run);
    row_causes_print(&notes, false);
    row_causes_print(&failures, true);
    return failures.rows > 0 ? STATUS_BAD_INPUT : STATUS_OK;
}

void ranking_open(ranking *self)
{
    model_error error;
    input_note_model(self->names.model);
    die_unless(model_transformer_open(self->names.model, &self->model, &error) == MODEL_OK, &error);
    model_transformer_shape(self->model, &self->shape);
    request_open_systems(&self->flags, MAX_CASES);
}

json_t *ranking_add(ranking *self, search found, size_t searched, size_t ranked)
{
    json_t *best = layout_json(self, &found, 0);
    found.best = best;
    found.shown = ranked < self->top ? ranked : self->top;
    found.summary = json_pack("{so sI sI so}", "system", json_text(found.on.label), "searched",
                              (json_int_t)searched, "ranked", (json_int_t)ranked, "best", best);
    self->searches = grow(self->searches, self->count, sizeof found);
    self->searches[self->count++] = found;
    return found.summary;
}
