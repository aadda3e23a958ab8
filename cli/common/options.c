#include "common/options.h"

#include "common/messages.h"
#include "measure/support/allocate.h"
#include "measure/support/inputs.h"
#include "measure/support/words.h"
#include "measure/timings/field_text.h"

#include <assert.h>
#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

enum {
    FIRST_OPTION_CODE = 256, /* clear of getopt's own characters */
    HELP_COLUMN = 28
};

static char typed_line[2048];

/* Returns `status`, or complains if standard output could not be written. */
static int status_after_flush(int status)
{
    if (fflush(stdout) != 0 || ferror(stdout))
        return complain("cannot write the output: %s", strerror(errno));
    return status;
}

static bool takes_value(const option_spec *option)
{
    return !option->flag && !(option->field && option->field->kind == INPUT_SWITCH);
}

static bool takes_words(const option_spec *option)
{
    return option->field && option->field->kind == INPUT_WORD;
}

/* If an option's words each have help, they get a table. Otherwise they follow the option. */
static bool has_word_table(const option_spec *option)
{
    return takes_words(option) && model_word_help(option->field->vocabulary, 0);
}

/* A term that is too long for its column gets a line of its own. */
static void print_entry(const char *term, const char *meaning)
{
    const char *line_break = lasting_text("\n%*s", HELP_COLUMN - 1, "");
    if (printf("  %-*s", HELP_COLUMN - 3, term) >= HELP_COLUMN)
        fputs(line_break, stdout);
    print_wrapped(lasting_text(" %s", meaning), " ", line_break, HELP_COLUMN - 1);
}

static void print_option(const option_spec *option)
{
    const input_field *field = option->field;
    const char *help = option->help;
    if (has_word_table(option))
        help = lasting_text("%s; the choices are listed below", help);
    else if (takes_words(option))
        for (int i = 0; model_word(field->vocabulary, i); i++)
            help = lasting_text("%s%s%s", help, i ? "|" : ": ", model_word(field->vocabulary, i));
    if (field && field->default_text)
        help = lasting_text("%s (default: %s)", help, field->default_text);
    print_entry(
        lasting_text("--%s %s", option->name, takes_value(option) ? option->placeholder : ""),
        help);
}

static void print_help(const command_line *line)
{
    const option_spec *end = line->options + line->option_count;
    printf("Usage: %s\n\n%s\n\nOptions:\n", line->usage, line->description);
    for (const option_spec *option = line->options; option < end; option++)
        print_option(option);
    print_entry("--help", "show this help");
    for (const option_spec *option = line->options; option < end; option++) {
        if (!has_word_table(option))
            continue;
        model_vocabulary words = option->field->vocabulary;
        printf("\nChoices for --%s:\n", option->name);
        for (int i = 0; model_word(words, i); i++)
            print_entry(model_word(words, i), model_word_help(words, i));
    }
}

/* NULL if no option is like what was typed. Some are alike in meaning and not in spelling. */
static const char *nearest_option(const command_line *line, const char *typed)
{
    static const char *const alike[][2] = {
        {"size", "bytes"}, {"system", "base"}, {"base", "system"}};
    const char *names[MAX_OPTIONS + 1] = {"help"};
    for (size_t i = 0; i < line->option_count; i++) {
        names[i + 1] = line->options[i].name;
        for (size_t pair = 0; pair < COUNT_OF(alike); pair++)
            if (same_word(typed, alike[pair][0]) && same_word(names[i + 1], alike[pair][1]))
                return names[i + 1];
    }
    return model_nearest_word(typed, names, line->option_count + 1);
}

/* getopt_long() leaves in optopt the code of a known option that was misused. */
static _Noreturn void refuse(const command_line *line, const char *argument)
{
    if (optopt == 'h')
        die("--help takes no value");
    if (optopt >= FIRST_OPTION_CODE) {
        const option_spec *option = &line->options[optopt - FIRST_OPTION_CODE];
        die("--%s %s", option->name, takes_value(option) ? "needs a value" : "takes no value");
    }
    const char *typed = lasting_text("%.*s", (int)strcspn(argument, "="), argument);
    const char *nearest = nearest_option(line, typed + strspn(typed, "-"));
    if (nearest)
        die("unknown option '%.80s'; did you mean '--%s'?", typed, nearest);
    die("unknown option '%.80s'; --help lists the options", typed);
}

void option_read_field(const option_spec *option, const char *text)
{
    model_error error;
    if (!field_parse(option->field, text, option->record, &error))
        die("--%s: %s%s", option->name, error.message,
            strchr(text, ',') ? "; it takes one value, so use --batch for several" : "");
}

static output_format parse_format(const char *text)
{
    static const char *const words[] = {
        [FORMAT_TABLE] = "table", [FORMAT_CSV] = "csv", [FORMAT_JSON] = "json"};
    int index = 0;
    model_error error;
    die_unless(parse_choice("format", text, words, COUNT_OF(words), &index, &error), &error);
    return (output_format)index;
}

/* `text` is NULL for an option that takes no value. */
static void store(const option_spec *option, const char *text, bool was_given)
{
    if (text && strncmp(text, "--", 2) == 0)
        die("--%s needs a value, and is followed by %.80s", option->name, text);
    if (text && was_given && !option->values)
        die("--%s is given twice; give it once", option->name);
    if (option->values && option->values->count == MAX_REPEATS)
        die("--%s may be given at most %d times", option->name, MAX_REPEATS);
    if (option->flag)
        *option->flag = true;
    else if (option->value)
        *option->value = text;
    else if (option->values)
        option->values->items[option->values->count++] = text;
    else if (option->format)
        *option->format = parse_format(text);
    else
        option_read_field(option, text ? text : "true");
}

void options_parse(command_line *line, int argc, char **argv)
{
    assert(line->option_count <= MAX_OPTIONS);
    struct option known[MAX_OPTIONS + 2] = {{"help", no_argument, NULL, 'h'}};
    for (size_t i = 0; i < line->option_count; i++) {
        const option_spec *option = &line->options[i];
        known[i + 1] =
            (struct option){option->name, takes_value(option) ? required_argument : no_argument,
                            NULL, FIRST_OPTION_CODE + (int)i};
    }
    opterr = 0;
    for (int code; (code = getopt_long_only(argc, argv, "", known, NULL)) != -1;) {
        /* getopt finds -h ambiguous where another option starts with it, as --hidden does. */
        if (code == 'h' || (code == '?' && strcmp(argv[optind - 1], "-h") == 0)) {
            print_help(line);
            exit(status_after_flush(STATUS_OK));
        }
        if (code == '?')
            refuse(line, argv[optind - 1]);
        int index = code - FIRST_OPTION_CODE;
        store(&line->options[index], optarg, line->is_given[index]);
        line->is_given[index] = true;
    }
    line->operands = argv + optind;
    line->operand_count = (size_t)(argc - optind);
    if (line->operand_count > line->max_operands)
        die("unexpected argument '%.80s'; put a value after its option, in quotes if it has a "
            "space",
            line->operands[line->max_operands]);
}

static void print_commands(FILE *out, const program *self)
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
        print_commands(stderr, self);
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
    print_commands(stdout, self);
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
    for (int i = 0; i < argc; i++) {
        size_t length = strlen(typed_line);
        snprintf(typed_line + length, sizeof typed_line - length,
                 i > 0 && strchr(argv[i], ' ') ? "%s'%s'" : "%s%s", i > 0 ? " " : "",
                 i > 0 ? argv[i] : self->name);
    }
    json_set_alloc_funcs(allocate_for_json, free);
    return status_after_flush(dispatch(self, argc, argv));
}

const char *program_command_line(void)
{
    return typed_line;
}
