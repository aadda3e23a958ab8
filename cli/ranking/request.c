#include "request.h"

#include "common/field_flags.h"
#include "common/messages.h"
#include "measure/support/allocate.h"
#include "measure/support/words.h"
#include "measure/timings/field_text.h"
#include "report/page.h"

#include <stdlib.h>
#include <string.h>

enum {
    DEFAULT_TOP = 10
};

/* The flags that need parsing, as they were typed. */
typedef struct flag_texts {
    field_flags job;
    field_flags layout;
    const char *top;
    const char *format;
} flag_texts;

static bool parse_top(const char *text, size_t *top, model_error *error)
{
    int count = DEFAULT_TOP;
    if (text && same_word(text, "all"))
        count = MODEL_MAX_RANKS;
    else if (text && !parse_integer(text, 1, MODEL_MAX_RANKS, &count, error))
        return error_prefix(error, "--top: ");
    *top = (size_t)count;
    return true;
}

static void insert_count(count_list *list, int value)
{
    size_t place = 0;
    while (place < list->count && list->values[place] < value)
        place++;
    if (place < list->count && list->values[place] == value)
        return;
    memmove(list->values + place + 1, list->values + place, (list->count++ - place) * sizeof value);
    list->values[place] = value;
}

/* Reads the list of --gpus, which is the job's first field, and takes it out of `flags`. */
static bool parse_gpu_counts(field_flags *flags, const ranking_command *command, model_error *error)
{
    const input_field *field = command->job_fields;
    char *text = must_have(strdup(flags->texts[0]));
    char *rest = NULL;
    bool ok = true;
    for (char *word = strtok_r(text, ", ", &rest); ok && word; word = strtok_r(NULL, ", ", &rest)) {
        if (word > text && *word == '0')
            ok = error_set(error,
                           "commas separate the counts of a list, so write 1024 and not 1,024");
        else if (command->gpu_counts->count == MAX_CASES)
            ok = error_set(error, "a list has at most %d counts", MAX_CASES);
        else if ((ok = field_parse(field, word, command->job, error)))
            insert_count(command->gpu_counts, *(const int *)((char *)command->job + field->offset));
    }
    free(text);
    if (command->gpu_counts->count > 0) /* else the field's own parser says what is wrong */
        flags->texts[0] = NULL;
    return ok || error_prefix(error, "--%s: ", field->name);
}

static bool parse_texts(const char *name, flag_texts *texts, const ranking_command *command,
                        ranking_request *request, model_error *error)
{
    if (!output_format_parse(texts->format, &request->format, error))
        return false;
    if (request->batch)
        return true;
    if (request->systems.names.count == 0)
        return error_set(error, "%s needs --system; `flitwise list` names them", name);
    if (!request->model)
        return error_set(error, "%s needs --model, the path of a Hugging Face config.json", name);
    for (size_t i = 0; command->job_fields[i].name; i++)
        if (command->job_fields[i].is_required && !texts->job.texts[i])
            return error_set(error, "%s needs --%s, the %s", name, texts->job.names[i],
                             command->job_fields[i].help);
    if ((command->gpu_counts && !parse_gpu_counts(&texts->job, command, error)) ||
        !field_flags_read(&texts->job, command->job, error) ||
        !field_flags_read(&texts->layout, command->layout, error) ||
        !page_check_path(request->report, error) || !parse_top(texts->top, &request->top, error))
        return false;
    return !request->explain || request->format != FORMAT_CSV ||
           error_set(error, "--explain does not fit in CSV; use --format table or json");
}

bool ranking_request_parse(ranking_request *request, const ranking_command *command, int argc,
                           char **argv, int *exit_status)
{
    *request = (ranking_request){0};
    flag_texts texts = {0};
    const option_spec first[] = {
        {"system", "NAME", "a stock system or a YAML file; repeat it to compare",
         .values = &request->systems.names},
        {"model", "FILE", "a Hugging Face config.json, or its folder", .value = &request->model},
        {"set", "NAME=VALUE", "change a parameter; repeat a name to compare its values",
         .values = &request->systems.settings},
        WHAT_IF_OPTION(&request->systems.what_ifs),
        FORMAT_OPTION(&texts.format),
        {"batch", "FILE", "time each row of a CSV file; - is standard input",
         .value = &request->batch},
        {"measured", "FILE", "a CSV file of your own runs, which corrects the answers",
         .value = &request->measured},
    };
    const option_spec last[] = {
        {"top", "N", "layouts to show for each system, or all (10)", .value = &texts.top},
        {"explain", "", "list the best layout's collectives", .flag = &request->explain},
        REPORT_OPTION(&request->report),
    };
    option_spec options[MAX_OPTIONS];
    memcpy(options, first, sizeof first);
    option_spec *next =
        field_flags_declare(&texts.job, command->job_fields, options + COUNT_OF(first));
    next = field_flags_declare(&texts.layout, command->layout_fields, next);
    memcpy(next, last, sizeof last);
    size_t count = (size_t)(next - options) + COUNT_OF(last);
    command_line line = {.usage = command->usage,
                         .description = command->description,
                         .options = options,
                         .option_count = count};
    options_parse(&line, argc, argv);
    bool ok = true;
    if (ok && request->batch)
        *exit_status = check_batch_flags(&request->systems, options + COUNT_OF(first),
                                         count - COUNT_OF(first));
    ok = ok && *exit_status == STATUS_OK;
    model_error error;
    if (ok && !(ok = parse_texts(argv[0], &texts, command, request, &error)))
        *exit_status = complain("%s", error.message);
    return ok;
}
