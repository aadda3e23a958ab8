/* The command line of a program that is made of subcommands, and the flags of each. */
#ifndef FLITWISE_CLI_OPTIONS_H
#define FLITWISE_CLI_OPTIONS_H

#include "common/table.h"
#include "lib/fields.h"

enum {
    MAX_SUBCOMMANDS = 16,
    MAX_OPTIONS = 64,
    MAX_REPEATS = 256
};

typedef struct option_values {
    const char *items[MAX_REPEATS];
    size_t count;
} option_values;

/* The value goes to the first of `flag`, `value`, `values`, `format` and `record` that is set. */
typedef struct option_spec {
    const char *name;        /* without the dashes */
    const char *placeholder; /* stands for the value in the help */
    const char *help;
    bool *flag;            /* for an option that takes no value */
    const char **value;    /* may be given once */
    option_values *values; /* may be repeated */
    output_format *format;
    void *record;             /* the struct that `field` belongs to */
    const input_field *field; /* how the value is read, and the default that the help shows */
} option_spec;

/* The option_spec of --format, given an `output_format *`. */
#define FORMAT_OPTION(target)                                                                      \
    {                                                                                              \
        "format", "FORMAT", "how to print the results: table|csv|json (default: table)",           \
            .format = (target)                                                                     \
    }

typedef struct command_line {
    const char *usage;       /* "flitwise show NAME [OPTION]..." */
    const char *description; /* follows the usage in the help */
    const option_spec *options;
    size_t option_count;
    size_t max_operands;

    /* Set by options_parse(). */
    char **operands;
    size_t operand_count;
    bool is_given[MAX_OPTIONS];
} command_line;

/* argv[0] is the subcommand. Ends the program after --help, or if the flags are wrong. */
void options_parse(command_line *line, int argc, char **argv);

/* Reads a value into the option's field, or ends the program. For the items of a list. */
void option_read_field(const option_spec *option, const char *text);

typedef struct subcommand {
    const char *name;
    const char *summary;
    int (*run)(int argc, char **argv); /* argv[0] is `name`; returns the exit status */
} subcommand;

typedef struct program {
    const char *name;
    const char *summary;
    const subcommand *subcommands;
    size_t subcommand_count;
} program;

/* Handles --help and --version, runs the subcommand and checks that its output was written. */
int program_main(const program *self, int argc, char **argv);

/* The command line, with quotes round any argument that has a space; "" outside program_main(). */
const char *program_command_line(void);

#endif
