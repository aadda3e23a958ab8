#include "common/program.h"

#include "common/messages.h"
#include "measure/support/allocate.h"
#include "measure/support/inputs.h"

#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char command_line[2048];

const char *program_command_line(void)
{
    return command_line;
}

static void keep_command_line(const program *self, int argc, char **argv)
{
    for (int i = 0; i < argc; i++) {
        size_t length = strlen(command_line);
        snprintf(command_line + length, sizeof command_line - length,
                 i > 0 && strchr(argv[i], ' ') ? "%s'%s'" : "%s%s", i > 0 ? " " : "",
                 i > 0 ? argv[i] : self->name);
    }
}

static void print_help(FILE *out, const program *self)
{
    fprintf(out, "Usage: %s COMMAND [OPTION]...\n\n%s\n\nCommands:\n", self->name, self->summary);
    for (size_t i = 0; i < self->subcommand_count; i++)
        fprintf(out, "  %-10s %s\n", self->subcommands[i].name, self->subcommands[i].summary);
    fprintf(out, "\n`%s COMMAND --help` lists a command's options. --version prints the version.\n",
            self->name);
}

static int run_subcommand(const program *self, int argc, char **argv)
{
    const char *names[MAX_SUBCOMMANDS + 2];
    size_t count = 0;
    for (; count < self->subcommand_count; count++) {
        names[count] = self->subcommands[count].name;
        if (strcmp(argv[0], names[count]) == 0)
            return self->subcommands[count].run(argc, argv);
    }
    names[count++] = "--help";
    names[count++] = "--version";
    model_error error;
    error_unknown_word(&error, "command", argv[0], names, count);
    return complain("%s", error.message);
}

static int dispatch(const program *self, int argc, char **argv)
{
    if (argc < 2) {
        print_help(stderr, self);
        return STATUS_BAD_INPUT;
    }
    if (strcmp(argv[1], "--version") == 0) {
        printf("%s %s\n", self->name, model_version());
        return STATUS_OK;
    }
    if (strcmp(argv[1], "--help") != 0 && strcmp(argv[1], "-h") != 0 &&
        strcmp(argv[1], "help") != 0)
        return run_subcommand(self, argc - 1, argv + 1);
    if (argc > 2)
        return run_subcommand(self, 2, (char *[]){argv[2], "--help", NULL});
    print_help(stdout, self);
    return STATUS_OK;
}

static void *allocate_for_json(size_t bytes)
{
    return must_have(malloc(bytes));
}

int program_main(const program *self, int argc, char **argv)
{
    messages_start(self->name);
    inputs_start_noting();
    keep_command_line(self, argc, argv);
    json_set_alloc_funcs(allocate_for_json, free);
    return status_after_flush(dispatch(self, argc, argv));
}
