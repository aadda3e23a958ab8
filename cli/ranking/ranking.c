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

model_runs *ranking_runs_for(ranking *self, const opened_run *run)
{
    if (!run->model)
        die("%s:%ld: %s", run->file, run->cells->line, run->failure.message);
    if (!self->measured)
        self->measured = must_have(model_runs_create());
    return self->measured;
}

/* A batch's --system and --model replace every row's, here as in the batch itself. */
const model_runs *ranking_read_measured(ranking *self, record_format format)
{
    if (!self->measured_path)
        return NULL;
    model_error error;
    run_names given = self->flags.batch ? self->names : (run_names){0};
    run_reader *reader =
        run_reader_open(self->measured_path, &format, given, &self->flags.settings, &error);
    bool ok = reader && run_reader_visit(reader, self->command->add_measured, self, &error);
    run_reader_close(reader);
    die_unless(ok, &error);
    if (!self->measured)
        die("%s: no row has %s; add a column with what you measured", self->measured_path,
            self->command->time_columns);
    return self->measured;
}

static bool print_row(const void *record, const opened_run *run, void *context, model_error *error)
{
    ranking *self = context;
    long line = run->cells->line;
    row_result result = {0};
    model_error failure = run->failure;
    if (!run->model || !self->command->predict_row(record, run, &result, &failure)) {
        row_causes_add(&self->failures, run->file, line, "", failure.message);
        return batch_output_add(self->output, run->cells, record, NULL, error);
    }
    for (size_t i = 0; model_transformer_note(run->model, i); i++)
        row_causes_add(&self->notes, run->file, line, "",
                       lasting_text("model: %s", model_transformer_note(run->model, i)));
    for (size_t i = 0; i < MAX_ROW_NOTES; i++)
        if (result.notes[i])
            row_causes_add(&self->notes, run->file, line, "", result.notes[i]);
    return batch_output_add(self->output, run->cells, record, result.answers, error);
}

int ranking_print_batch(ranking *self, record_format format)
{
    model_error error;
    run_reader *reader =
        run_reader_open(self->flags.batch, &format, self->names, &self->flags.settings, &error);
    die_unless(reader != NULL, &error);
    self->output =
        batch_output_start(self->flags.format, run_reader_records(reader),
                           self->command->batch_columns, self->command->batch_column_count);
    bool ok = run_reader_visit(reader, print_row, self, &error);
    batch_output_finish(self->output, ok);
    row_causes_print(&self->notes, false);
    row_causes_print(&self->failures, true);
    run_reader_close(reader);
    die_unless(ok, &error);
    return self->failures.rows > 0 ? STATUS_BAD_INPUT : STATUS_OK;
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
    json_t *best = self->command->layout_json(&found, 0, self->flags.explain);
    found.best = best;
    found.shown = ranked < self->top ? ranked : self->top;
    found.summary = json_pack("{so sI sI so}", "system", json_text(found.on.label), "searched",
                              (json_int_t)searched, "ranked", (json_int_t)ranked, "best", best);
    self->searches = grow(self->searches, self->count, sizeof found);
    self->searches[self->count++] = found;
    return found.summary;
}

void ranking_print(ranking *self, const char *page_title, const char *key, const void *job)
{
    request_write_page(&self->flags, page_title, self->command->print_page, self);
    if (self->flags.format == FORMAT_TABLE)
        self->command->print_tables(self);
    else
        print_for_programs(self, key, job);
}
