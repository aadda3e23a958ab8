/* What `plan` and `serve` do alike. Both rank the layouts of a model on some systems, or time the
 * rows of --batch, and both learn from --measured. A wrong flag or file ends the program. */
#ifndef FLITWISE_CLI_RANKING_H
#define FLITWISE_CLI_RANKING_H

#include "common/run_reader.h"
#include "request/request.h"

enum {
    MAX_CASES = 64, /* systems to compare, and counts of GPUs */
    MAX_ANSWERS = 8,
    MAX_ROW_NOTES = 8
};

/* What a row of --batch gets. */
typedef struct row_result {
    double answers[MAX_ANSWERS];      /* one for each added column */
    const char *notes[MAX_ROW_NOTES]; /* those that are not NULL become warnings */
} row_result;

typedef struct ranking_command {
    const char *usage;
    const char *description;
    const input_field *job_fields;
    const input_field *layout_fields;
    const char *time_columns;          /* of --measured, for the message that no row has any */
    run_visitor *add_measured;         /* its context is the ranking */
    const table_column *batch_columns; /* as batch_output_start() takes them */
    size_t batch_column_count;
    /* If it fails, the row keeps its place with empty answers. */
    bool (*predict_row)(const void *record, const opened_run *run, row_result *result,
                        model_error *error);
} ranking_command;

typedef struct ranking {
    const ranking_command *command;
    request flags;
    run_names names;        /* the first --system, and --model */
    const char **job_texts; /* the flags of the fields, as typed */
    const char **layout_texts;
    const char *measured_path;
    size_t top;           /* layouts to show for each system */
    model_runs *measured; /* NULL without --measured */
    model_transformer *model;
    model_shape shape;
} ranking;

void ranking_parse(ranking *self, const ranking_command *command, int argc, char **argv);

/* Sets the fields that the flags give. */
void ranking_read_fields(const ranking *self, void *job, void *layout);

/* Reads the file of --measured, if there is one. */
void ranking_read_measured(ranking *self, record_format format);

/* For `add_measured`: where a row that has a time goes. */
model_runs *ranking_runs_for(ranking *self, const opened_run *run);

/* Prints each row of --batch with its answers. Returns the exit status. */
int ranking_print_batch(const ranking *self, record_format format);

/* Opens the model and the systems. */
void ranking_open(ranking *self);
void ranking_close(ranking *self);

#endif
