/* The main() of a program made of subcommands. */
#ifndef FLITWISE_CLI_PROGRAM_H
#define FLITWISE_CLI_PROGRAM_H

#include <stddef.h>

#define MAX_SUBCOMMANDS 16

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
