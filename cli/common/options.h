/* The flags of one subcommand. */
#ifndef FLITWISE_CLI_OPTIONS_H
#define FLITWISE_CLI_OPTIONS_H

#include "lib/fields.h"

enum {
    MAX_OPTIONS = 64,
    MAX_REPEATS = 256
};

typedef struct option_values {
    const char *items[MAX_REPEATS];
    size_t count;
} option_values;

/* Set one of `flag`, `value` and `values`; what it points to starts as zero. */
typedef struct option_spec {
    const char *name;        /* without the dashes */
    const char *placeholder; /* stands for the value in the help */
    const char *help;
    bool *flag;               /* for an option that takes no value */
    const char **value;       /* may be given once */
    option_values *values;    /* may be repeated */
    const input_field *field; /* the field that it sets, if any; the help shows its default */
} option_spec;

typedef struct command_line {
    const char *usage;       /* "flitwise show NAME [OPTION]..." */
    const char *description; /* follows the usage in the help */
    const option_spec *options;
    size_t option_count;
    size_t max_operands;
    char **operands; /* set by options_parse() */
    size_t operand_count;
} command_line;

/* argv[0] is the subcommand. Ends the program after --help, or if the flags are wrong. */
void options_parse(command_line *line, int argc, char **argv);

#endif
