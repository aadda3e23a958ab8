/* --batch for the commands whose rows are runs of a model on a system. */
#ifndef FLITWISE_CLI_RUN_BATCH_H
#define FLITWISE_CLI_RUN_BATCH_H

#include "common/run_reader.h"
#include "common/system_cases.h"
#include "common/table.h"

enum {
    MAX_ANSWERS = 16,
    MAX_ROW_NOTES = 8
};

typedef struct row_result {
    double answers[MAX_ANSWERS];      /* one for each added column */
    const char *notes[MAX_ROW_NOTES]; /* up to the first NULL; they become warnings */
} row_result;

typedef struct run_batch {
    const char *path;
    const system_flags *systems;
    const char *model; /* of --model, or NULL */
    output_format output;
    const record_format *format;
    const table_column *added; /* as batch_output_start() takes them */
    size_t added_count;
    /* If it fails, the row keeps its place with empty answers. */
    bool (*predict)(const void *record, const opened_run *run, void *context, row_result *result,
                    model_error *error);
    void *context;
} run_batch;

/* Prints each row with its answers, and then the notes and failures. Returns the exit status. */
int run_batch_print(const run_batch *batch);

#endif
