/* What `predict`, `plan` and `serve` are asked alike: the systems to compare, and the output. Each
 * function here ends the program if the flags are wrong. */
#ifndef FLITWISE_CLI_REQUEST_H
#define FLITWISE_CLI_REQUEST_H

#include "common/messages.h"
#include "common/systems.h"
#include "report/page.h"

/* A --system with some of the changes of --set and --what-if. */
typedef struct system_case {
    const char *label; /* its name as typed, and the changes that not every case has */
    model_system *system;
} system_case;

typedef struct request {
    option_values system_names;
    option_values settings;
    option_values what_ifs;
    bool
        compares_values; /* each value that --set gives a name makes a case; else the last counts */
    const char *batch;
    const char *report;
    bool explain;
    const char *format_word;
    output_format format;
    system_case cases[MAX_REPEATS];
    size_t case_count;

    option_spec options[MAX_OPTIONS];
    size_t option_count;
    size_t batch_option_count;      /* only the first so many options go with --batch */
    const char *texts[MAX_OPTIONS]; /* where the options of fields keep their values */
    bool switches[MAX_OPTIONS];
} request;

/* Declares the options that the commands share, and then a command's own that go with --batch. */
void request_start(request *self, bool compares_values, const option_spec *options, size_t count);
void request_add_options(request *self, const option_spec *options, size_t count);

/* Declares an option for each field. Returns where request_parse() will put their texts, one for
 * each field, or NULL if it is not given. */
const char **request_add_fields(request *self, const input_field *fields);

void request_parse(request *self, const char *usage, const char *description, int argc,
                   char **argv);

/* The part of that which checks --report and sets `format`, for a command with flags of its own. */
void request_read_output_flags(request *self);

/* Fills `cases` with each --system as it is, and then with each --what-if. */
void request_open_systems(request *self, size_t max_count);
void request_close(request *self);

/* Writes the page of --report, if one is asked for. */
void request_write_page(const request *self, const char *title, page_printer *body,
                        const void *context);

/* "micro-batch" for the field micro_batch. */
const char *flag_name(const input_field *field);

/* Sets the field in `record`, the struct that it belongs to, unless `text` is NULL. */
void read_field(const input_field *field, const char *text, void *record);

/* Takes the next item, which may be empty, from a list. NULL after the last, or if there is no
 * list. */
const char *next_item(const char **list, const char *separators);

#endif
