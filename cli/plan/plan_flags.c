#include "plan_flags.h"

#include "common/field_flags.h"
#include "common/messages.h"
#include "measure/support/allocate.h"
#include "measure/support/words.h"
#include "report/page.h"

#include <string.h>

enum {
    DEFAULT_TOP = 10
};

static const char description[] =
    "Ranks the ways to spread a training job over a cluster. What you give stays\n"
    "fixed; the other degrees, the micro-batch, --zero and --recompute are searched.\n"
    "Defaults are in parentheses.\n"
    "  flitwise plan --system dgx-h100 --model config.json --gpus 64 --global-batch 128 --seq "
    "8192\n"
    "  flitwise plan --batch runs.csv --format csv";

/* The flags that need parsing, as they were typed. */
typedef struct plan_texts {
    field_flags job;
    field_flags layout;
    const char *top;
    const char *format;
} plan_texts;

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

static bool parse_texts(const plan_texts *texts, plan_request *request, model_error *error)
{
    if (!output_format_parse(texts->format, &request->format, error))
        return false;
    if (request->batch)
        return true;
    if (request->systems.names.count == 0)
        return error_set(error, "plan needs --system; `flitwise list` names them");
    if (!request->model)
        return error_set(error, "plan needs --model, the path of a Hugging Face config.json");
    for (size_t i = 0; i < JOB_FIELD_COUNT; i++)
        if (job_fields[i].is_required && !texts->job.texts[i])
            return error_set(error, "plan needs --%s, the %s", texts->job.names[i],
                             job_fields[i].help);
    if (!field_flags_read(&texts->job, &request->job, error) ||
        !field_flags_read(&texts->layout, &request->given, error) ||
        !page_check_path(request->report, error) || !parse_top(texts->top, &request->top, error))
        return false;
    return !request->explain || request->format != FORMAT_CSV ||
           error_set(error, "--explain does not fit in CSV; use --format table or json");
}

bool plan_request_parse(plan_request *request, int argc, char **argv, int *exit_status)
{
    *request = (plan_request){.job = MODEL_JOB_INIT, .given = MODEL_LAYOUT_INIT};
    plan_texts texts = {0};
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
    };
    const option_spec last[] = {
        {"top", "N", "layouts to show for each system, or all (10)", .value = &texts.top},
        {"explain", "", "list the best layout's collectives", .flag = &request->explain},
        REPORT_OPTION(&request->report),
    };
    option_spec options[COUNT_OF(first) + JOB_FIELD_COUNT + LAYOUT_FIELD_COUNT + COUNT_OF(last)];
    memcpy(options, first, sizeof first);
    option_spec *next = field_flags_declare(&texts.job, job_fields, options + COUNT_OF(first));
    memcpy(field_flags_declare(&texts.layout, layout_fields, next), last, sizeof last);
    command_line line = {.usage = "flitwise plan --system NAME --model FILE --gpus N "
                                  "--global-batch N --seq N [OPTION]...",
                         .description = description,
                         .options = options,
                         .option_count = COUNT_OF(options)};
    bool ok = options_parse(&line, argc, argv);
    *exit_status = line.exit_status;
    if (ok && request->batch)
        *exit_status = check_batch_flags(&request->systems, options + COUNT_OF(first),
                                         COUNT_OF(options) - COUNT_OF(first));
    ok = ok && *exit_status == STATUS_OK;
    model_error error;
    if (ok && !(ok = parse_texts(&texts, request, &error)))
        *exit_status = complain("%s", error.message);
    return ok;
}
