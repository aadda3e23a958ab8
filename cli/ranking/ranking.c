#include "ranking/ranking.h"

#include "measure/support/allocate.h"
#include "measure/support/inputs.h"
#include "measure/support/words.h"
#include "request/batch.h"

#define DEFAULT_TOP 10

typedef struct batch_state {
    const ranking_command *command;
    batch_output *output;
    row_causes failures;
    row_causes notes;
} batch_state;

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

void ranking_parse(ranking *self, const ranking_command *command, int argc, char **argv)
{
    *self = (ranking){command, .shape = MODEL_SHAPE_INIT};
    request *flags = &self->flags;
    const char *top = NULL;
    const option_spec files[] = {
        {"model", "FILE", "a Hugging Face config.json, or its folder", .value = &self->names.model},
        {"measured", "FILE", "a CSV file of your own runs, which corrects the answers",
         .value = &self->measured_path},
    };
    const option_spec output[] = {
        {"top", "N", "layouts to show for each system, or all (10)", .value = &top},
        {"explain", "", "list the best layout's collectives", .flag = &flags->explain},
        REPORT_OPTION(&flags->report),
    };
    request_start(flags, true, files, COUNT_OF(files));
    self->job_texts = request_add_fields(flags, command->job_fields);
    self->layout_texts = request_add_fields(flags, command->layout_fields);
    request_add_options(flags, output, COUNT_OF(output));
    request_parse(flags, command->usage, command->description, argc, argv);
    self->names.system = flags->system_names.items[0];
    self->top = parse_top(top);
    if (flags->batch)
        return;
    if (!self->names.model)
        die("%s needs --model, the path of a Hugging Face config.json", argv[0]);
    for (const input_field *field = command->job_fields; field->name; field++)
        if (field->is_required && !self->job_texts[field - command->job_fields])
            die("%s needs --%s, the %s", argv[0], flag_name(field), field->help);
}

void ranking_read_fields(const ranking *self, void *job, void *layout)
{
    for (size_t i = 0; self->command->job_fields[i].name; i++)
        read_field(&self->command->job_fields[i], self->job_texts[i], job);
    for (size_t i = 0; self->command->layout_fields[i].name; i++)
        read_field(&self->command->layout_fields[i], self->layout_texts[i], layout);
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
void ranking_read_measured(ranking *self, record_format format)
{
    if (!self->measured_path)
        return;
    model_error error;
    run_names given = self->flags.batch ? self->names : (run_names){0};
    run_reader *reader =
        run_reader_open(self->measured_path, &format, given, &self->flags.settings, &error);
    bool ok = reader && run_reader_visit(reader, self->command->add_measured, self, &error);
    run_reader_close(reader);
    die_unless(ok, &error);
    if (!self->measured)
        die("%s: no row has %s", self->measured_path, self->command->time_columns);
}

static bool print_row(const void *record, const opened_run *run, void *context, model_error *error)
{
    batch_state *self = context;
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

int ranking_print_batch(const ranking *self, record_format format)
{
    model_error error;
    run_reader *reader =
        run_reader_open(self->flags.batch, &format, self->names, &self->flags.settings, &error);
    die_unless(reader != NULL, &error);
    batch_state state = {.command = self->command};
    state.output =
        batch_output_start(self->flags.format, run_reader_records(reader),
                           self->command->batch_columns, self->command->batch_column_count);
    bool ok = run_reader_visit(reader, print_row, &state, &error);
    batch_output_finish(state.output, ok);
    row_causes_print(&state.notes, false);
    row_causes_print(&state.failures, true);
    row_causes_clear(&state.notes);
    row_causes_clear(&state.failures);
    run_reader_close(reader);
    die_unless(ok, &error);
    return state.failures.rows > 0 ? STATUS_BAD_INPUT : STATUS_OK;
}

void ranking_open(ranking *self)
{
    model_error error;
    input_note_model(self->names.model);
    die_unless(model_transformer_open(self->names.model, &self->model, &error) == MODEL_OK, &error);
    model_transformer_shape(self->model, &self->shape);
    request_open_systems(&self->flags, MAX_CASES);
}

void ranking_close(ranking *self)
{
    request_close(&self->flags);
    model_transformer_close(self->model);
    model_runs_close(self->measured);
}
