#include "common/options.h"

#include "common/messages.h"

#include <assert.h>
#include <getopt.h>
#include <stdio.h>
#include <string.h>

enum {
    FIRST_OPTION_CODE = 256, /* clear of getopt's own characters */
    FLAG_TEXT_BYTES = 80
};

static bool takes_words(const option_spec *option)
{
    return option->field && option->field->kind == INPUT_WORD;
}

/* If an option's words each have help, they get a table. Otherwise they follow the option. */
static bool has_word_table(const option_spec *option)
{
    return takes_words(option) && model_word_help(option->field->vocabulary, 0);
}

static void print_word_table(const option_spec *option)
{
    model_vocabulary words = option->field->vocabulary;
    printf("\nWords for --%s:\n", option->name);
    for (int i = 0; model_word(words, i); i++)
        printf("  %-17s %s\n", model_word(words, i), model_word_help(words, i));
}

static void print_option(const option_spec *option)
{
    char flag[FLAG_TEXT_BYTES];
    snprintf(flag, sizeof flag, "--%s %s", option->name, option->flag ? "" : option->placeholder);
    printf("  %-25s %s", flag, option->help);
    if (option->field && option->field->default_text)
        printf(" (%s)", option->field->default_text);
    if (takes_words(option) && !has_word_table(option))
        for (int i = 0; model_word(option->field->vocabulary, i); i++)
            printf("%s%s", i ? "|" : ": ", model_word(option->field->vocabulary, i));
    putchar('\n');
}

static void print_help(const command_line *line)
{
    printf("Usage: %s\n\n%s\n", line->usage, line->description);
    for (size_t i = 0; i < line->option_count; i++)
        if (has_word_table(&line->options[i]))
            print_word_table(&line->options[i]);
    puts("\nOptions:");
    for (size_t i = 0; i < line->option_count; i++)
        print_option(&line->options[i]);
    printf("  %-25s %s\n", "--help", "show this help");
}

static bool refuse_unknown(const command_line *line, const char *argument, model_error *error)
{
    const char *names[MAX_OPTIONS + 1] = {"help"};
    for (size_t i = 0; i < line->option_count; i++)
        names[i + 1] = line->options[i].name;
    char typed[FLAG_TEXT_BYTES];
    snprintf(typed, sizeof typed, "%.*s", (int)strcspn(argument, "="), argument);
    const char *nearest =
        model_nearest_word(typed + strspn(typed, "-"), names, line->option_count + 1);
    error_set(error, "unknown option '%s'; ", typed);
    return nearest ? error_append(error, "did you mean '--%s'?", nearest)
                   : error_append(error, "--help lists the options");
}

/* getopt_long() leaves in optopt the code of a known option that was misused. */
static bool refuse(const command_line *line, const char *argument, model_error *error)
{
    if (optopt < FIRST_OPTION_CODE)
        return refuse_unknown(line, argument, error);
    const option_spec *option = &line->options[optopt - FIRST_OPTION_CODE];
    return error_set(error, "--%s %s", option->name,
                     option->flag ? "takes no value" : "needs a value");
}

static bool store(const option_spec *option, const char *text, model_error *error)
{
    if (option->flag) {
        *option->flag = true;
    } else if (strncmp(text, "--", 2) == 0) {
        return error_set(error, "--%s needs a value, and is followed by %.80s", option->name, text);
    } else if (option->value) {
        if (*option->value)
            return error_set(error, "--%s is given twice", option->name);
        *option->value = text;
    } else {
        if (option->values->count == MAX_REPEATS)
            return error_set(error, "--%s is given over %d times", option->name, MAX_REPEATS);
        option->values->items[option->values->count++] = text;
    }
    return true;
}

static bool read_flags(const command_line *line, int argc, char **argv, bool *wants_help,
                       model_error *error)
{
    struct option known[MAX_OPTIONS + 2] = {{"help", no_argument, NULL, 'h'}};
    for (size_t i = 0; i < line->option_count; i++) {
        const option_spec *option = &line->options[i];
        known[i + 1] = (struct option){option->name, option->flag ? no_argument : required_argument,
                                       NULL, FIRST_OPTION_CODE + (int)i};
    }
    opterr = 0;
    optind = 0;
    for (int code; (code = getopt_long_only(argc, argv, "", known, NULL)) != -1;) {
        if (code == 'h') {
            *wants_help = true;
            return true;
        }
        if (code == '?')
            return refuse(line, argv[optind - 1], error);
        if (!store(&line->options[code - FIRST_OPTION_CODE], optarg, error))
            return false;
    }
    return true;
}

bool options_parse(command_line *line, int argc, char **argv)
{
    assert(line->option_count <= MAX_OPTIONS);
    model_error error;
    bool wants_help = false;
    if (!read_flags(line, argc, argv, &wants_help, &error)) {
        line->exit_status = complain("%s", error.message);
        return false;
    }
    line->exit_status = STATUS_OK;
    if (wants_help) {
        print_help(line);
        return false;
    }
    line->operands = argv + optind;
    line->operand_count = (size_t)(argc - optind);
    if (line->operand_count > line->max_operands)
        line->exit_status = complain("unexpected argument '%.80s'; quote a value that has a space",
                                     line->operands[line->max_operands]);
    return line->exit_status == STATUS_OK;
}
