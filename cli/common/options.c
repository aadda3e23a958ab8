#include "common/options.h"

#include "common/messages.h"

#include <assert.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#define FIRST_OPTION_CODE 256 /* clear of getopt's own characters */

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
    const char *flag =
        lasting_text("--%s %s", option->name, option->flag ? "" : option->placeholder);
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

/* getopt_long() leaves in optopt the code of a known option that was misused. */
static _Noreturn void refuse(const command_line *line, const char *argument)
{
    if (optopt >= FIRST_OPTION_CODE) {
        const option_spec *option = &line->options[optopt - FIRST_OPTION_CODE];
        die("--%s %s", option->name, option->flag ? "takes no value" : "needs a value");
    }
    const char *names[MAX_OPTIONS + 1] = {"help"};
    for (size_t i = 0; i < line->option_count; i++)
        names[i + 1] = line->options[i].name;
    const char *typed = lasting_text("%.*s", (int)strcspn(argument, "="), argument);
    const char *nearest =
        model_nearest_word(typed + strspn(typed, "-"), names, line->option_count + 1);
    if (nearest)
        die("unknown option '%.80s'; did you mean '--%s'?", typed, nearest);
    die("unknown option '%.80s'; --help lists the options", typed);
}

static void store(const option_spec *option, const char *text)
{
    if (option->flag)
        *option->flag = true;
    else if (strncmp(text, "--", 2) == 0)
        die("--%s needs a value, and is followed by %.80s", option->name, text);
    else if (option->value && *option->value)
        die("--%s is given twice", option->name);
    else if (option->value)
        *option->value = text;
    else if (option->values->count == MAX_REPEATS)
        die("--%s is given over %d times", option->name, MAX_REPEATS);
    else
        option->values->items[option->values->count++] = text;
}

void options_parse(command_line *line, int argc, char **argv)
{
    assert(line->option_count <= MAX_OPTIONS);
    struct option known[MAX_OPTIONS + 2] = {{"help", no_argument, NULL, 'h'}};
    for (size_t i = 0; i < line->option_count; i++) {
        const option_spec *option = &line->options[i];
        known[i + 1] = (struct option){option->name, option->flag ? no_argument : required_argument,
                                       NULL, FIRST_OPTION_CODE + (int)i};
    }
    opterr = 0;
    for (int code; (code = getopt_long_only(argc, argv, "", known, NULL)) != -1;) {
        if (code == 'h') {
            print_help(line);
            exit(status_after_flush(STATUS_OK));
        }
        if (code == '?')
            refuse(line, argv[optind - 1]);
        store(&line->options[code - FIRST_OPTION_CODE], optarg);
    }
    line->operands = argv + optind;
    line->operand_count = (size_t)(argc - optind);
    if (line->operand_count > line->max_operands)
        die("unexpected argument '%.80s'; quote a value that has a space",
            line->operands[line->max_operands]);
}
