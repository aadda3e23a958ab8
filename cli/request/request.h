/* What `predict`, `plan` and `serve` are asked alike: the systems to compare, and the output. Each
 * function here ends the program if the flags are wrong. */
#ifndef FLITWISE_CLI_REQUEST_H
#define FLITWISE_CLI_REQUEST_H

#include "common/messages.h"
#include "common/systems.h"
#include "report/page.h"

enum {
    MAX_COUNTS = 64 /* in a list of --ranks or --gpus */
};

/* A --system with some of the changes of --set and --what-if. */
typedef struct system_case {
    const char *label; /* its name as typed, and the changes that not every case has */
    model_system *system;
} system_case;

typedef struct request {
    option_values system_names;
    option_values settings;
    option_values what_ifs;
    bool compares_values; /* each value that --set gives a name is a case; else the last wins */
    const char *batch;
    const char *report;
    bool explain;
    output_format format;
    system_case cases[MAX_REPEATS];
    size_t case_count;

    option_spec options[MAX_OPTIONS];
    size_t batch_option_count; /* only the first so many options go with --batch */
    command_line line;
} request;

/* Declares the options that the commands share, and then a command's own that go with --batch. */
void request_start(request *self, bool compares_values, const option_spec *options, size_t count);
void request_add_options(request *self, const option_spec *options, size_t count);

/* Declares an option for each field of `record`, and returns the first. */
option_spec *request_add_fields(request *self, const input_field *fields, void *record);

void request_parse(request *self, const char *usage, const char *description, int argc,
                   char **argv);
bool request_has(const request *self, const option_spec *option);

/* Fills `cases` with each --system as it is, and then with each --what-if. */
void request_open_systems(request *self, size_t max_count);

/* Writes the page of --report, if one is asked for. */
void request_write_page(const request *self, const char *title, page_printer *body,
                        const void *context);

/* Reads an option's 8 or 8,16,32, and returns how many counts it has. */
size_t read_counts(const option_spec *option, int counts[MAX_COUNTS]);

/* Takes the next item, which may be empty, from a list. NULL after the last, or if there is no
 * list. */
const char *next_item(const char **list, const char *separators);

#endif
