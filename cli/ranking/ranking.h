/* What `plan` and `serve` do alike. Both rank the layouts of a model on some systems, or time the
 * rows of --batch, and both learn from --measured. A wrong flag or file ends the program. */
#ifndef FLITWISE_CLI_RANKING_H
#define FLITWISE_CLI_RANKING_H

#include "common/run_reader.h"
#include "request/batch.h"
#include "request/request.h"

enum {
    MAX_CASES = 64, /* systems to compare */
    MAX_ANSWERS = 8,
    MAX_ROW_NOTES = 8
};

/* What a row of --batch gets. */
typedef struct row_result {
    double answers[MAX_ANSWERS];      /* one for each added column */
    const char *notes[MAX_ROW_NOTES]; /* those that are not NULL become warnings */
} row_result;

/* The search on one system, with one count of GPUs. */
typedef struct search {
    system_case on;
    model_plan *training; /* one of these two is set */
    model_serving_plan *serving;
    const model_plan *baseline; /* on the fewest GPUs that fit, for the scaling efficiency */
    size_t ties;                /* layouts that tie for first, counting the best itself */
    size_t shown;               /* layouts, up to --top of them; never none */
    json_t *summary;            /* its entry among the "systems" of the JSON */
    const json_t *best;         /* the summary's row for the best layout */
} search;

/* A row of a table, or a bar of a chart. */
typedef struct listed_layout {
    const search *found;
    size_t index;
    bool is_side_by_side; /* with the best layouts of the other searches */
    bool is_on_page;
} listed_layout;

typedef struct ranking ranking;

/* How a command shows its layouts to people. `out` is standard output or a page. */
typedef struct ranking_view {
    /* They start with "place" and "system". Those that have only zeros or blanks are left out. */
    const table_column *columns;
    size_t column_count;
    /* Turns a layout's JSON into its row of the table. */
    void (*put_cells)(json_t *row, const ranking *self, listed_layout listed);
    void (*draw_charts)(FILE *page, const ranking *self, const listed_layout *listed, size_t count);
    void (*print_best)(FILE *out, const ranking *self, const search *found);
} ranking_view;

typedef struct ranking_command {
    const char *usage;
    const char *description;
    const char *job_key; /* in JSON */
    const input_field *job_fields;
    const input_field *layout_fields;
    bool takes_gpu_list;
    const table_column *batch_columns; /* as batch_output_start() takes them */
    size_t batch_column_count;
    /* If it fails, the row keeps its place with empty answers. */
    model_status (*predict_row)(const run_reader *run, row_result *result, model_error *error);
    const char *time_columns; /* of --measured, for the message that no row has any */
    bool (*has_time)(const void *record);
    model_status (*add_measured)(model_runs *measured, const run_reader *run, model_error *error);
    /* Sets the members that docs/formats.md lists. */
    void (*put_layout)(json_t *row, const search *found, size_t index, bool explains);
    const ranking_view *view;
} ranking_command;

struct ranking {
    const ranking_command *command;
    request flags;
    run_names names;         /* the first --system, and --model */
    const option_spec *gpus; /* the option --gpus */
    const char *gpu_list;    /* its text, if the command takes a list */
    const char *measured_path;
    size_t top;           /* layouts to show for each system */
    model_runs *measured; /* NULL without --measured */
    model_transformer *model;
    model_shape shape;
    search *searches; /* system by system, and for each in rising order of GPUs */
    size_t count;
    bool scales; /* several counts of GPUs are compared */
};

/* Sets the fields of `job` and `layout` that the flags give. */
void ranking_parse(ranking *self, const ranking_command *command, void *job, void *layout, int argc,
                   char **argv);

/* Reads the file of --measured. NULL if there is none. */
const model_runs *ranking_read_measured(ranking *self, record_format format);

/* Prints each row of --batch with its answers, and returns the exit status. */
int ranking_print_batch(const ranking *self, record_format format);

/* Opens the model and the systems. */
void ranking_open(ranking *self);

/* Takes over a search whose system, plan and ties are set, and returns its summary. */
json_t *ranking_add(ranking *self, search found, size_t searched, size_t ranked);

/* ---- output.c: what the two print alike. Every format starts from JSON rows. ---- */

/* Prints the searches in the format asked for. The heading names the model, and ends in `job_text`.
 */
void ranking_print(const ranking *self, const void *job, const char *job_text);

json_t *layout_json(const ranking *self, const search *found, size_t index);

/* Its system, and its GPUs where several counts are compared. */
const char *search_name(const ranking *self, const search *found);

/* A whole number, unless it is too large for one. */
void put_bytes(json_t *row, const char *key, double bytes);

/* Sets a member for each field that starts before `end_offset`. One that is not set is null. */
void put_fields(json_t *row, const input_field *fields, const void *record, size_t end_offset);

void add_collective_row(json_t *rows, const model_collective *call);

/* In the four below, `out` is standard output or a page. */

/* Prints nothing if `rows` is NULL, as it is without --explain. */
void print_collectives(FILE *out, const char *title, json_t *rows);

/* Says that the best layout needs too much memory. `is_alone` if it is the only layout. */
void print_misfit(FILE *out, bool is_alone, double excess_bytes, double limit_bytes);

/* `what` names the time that the interval is of, such as "step". */
void print_interval(FILE *out, const char *what, double low_s, double high_s, const char *evidence);

/* Prints it so that it can be pasted into a shell. `environment` is NAME=VALUE pairs, or "". */
void print_command(FILE *out, const char *title, const char *environment, const char *command);

#endif
