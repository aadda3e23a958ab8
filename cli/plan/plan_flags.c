#include "plan_flags.h"

#include "common/messages.h"
#include "common/systems.h"
#include "measure/support/allocate.h"
#include "measure/support/words.h"
#include "report/page.h"

#include <string.h>

enum {
    DEFAULT_TOP = 10,
    REQUIRED_FIELDS = 3
};

static const char description[] =
    "Ranks the ways to spread a training job over a cluster. What you give stays\n"
    "fixed; the other degrees, the micro-batch, --zero and --recompute are searched.\n"
    "Defaults are in parentheses.\n"
    "  flitwise plan --system dgx-h100 --model config.json --gpus 64 --global-batch 128 --seq 8192";

/* A flag that sets a count, or else one of a vocabulary's words. */
typedef struct plan_field {
    const char *flag;
    const char *placeholder;
    const char *help;
    size_t offset;
    bool is_word;
    model_vocabulary vocabulary;
} plan_field;

#define COUNT(member)        offsetof(plan_request, member), false, 0
#define WORD(member, choice) offsetof(plan_request, member), true, MODEL_WORDS_##choice

static const plan_field fields[] = {
    {"gpus", "N", "accelerators in the job", COUNT(job.gpus)},
    {"global-batch", "N", "sequences in a step", COUNT(job.global_batch)},
    {"seq", "N", "tokens in a sequence", COUNT(job.seq)},
    {"tp", "N", "tensor parallel degree", COUNT(given.tp)},
    {"pp", "N", "pipeline parallel degree", COUNT(given.pp)},
    {"vp", "N", "virtual stages on each pipeline rank", COUNT(given.vp)},
    {"cp", "N", "context parallel degree", COUNT(given.cp)},
    {"ep", "N", "expert parallel degree", COUNT(given.ep)},
    {"dp", "N", "data parallel degree: gpus / (tp x cp x pp)", COUNT(given.dp)},
    {"micro-batch", "N", "sequences in a micro-batch", COUNT(given.micro_batch)},
    {"zero", "STAGE", "0 replicated, 1 distributed optimiser, 3 fully sharded",
     WORD(given.zero, ZERO)},
    {"recompute", "WHAT", "none, selective or full", WORD(given.recompute, RECOMPUTE)},
    {"precision", "TYPE", "bf16, fp16 or fp8 (bf16)", WORD(job.precision, PRECISION)},
    {"attention", "KIND", "flash or plain (flash)", WORD(job.attention, ATTENTION)},
    {"sequence-parallel", "STATE", "on or off (on where tp is above 1)",
     WORD(given.sequence_parallel, TOGGLE)},
    {"overlap", "STATE", "on or off: hide TP, DP and PP traffic behind compute (on)",
     WORD(job.overlap, TOGGLE)},
    {"cp-exchange", "KIND", "ring or alltoall (the quicker)", WORD(given.cp_exchange, CP_EXCHANGE)},
    {"dispatch", "KIND", "alltoall, or fan_out: one send to each node (the quicker, with overlap)",
     WORD(given.dispatch, DISPATCH)},
    {"fp8-dispatch", "STATE", "on or off: send tokens to experts in FP8 (on with fp8)",
     WORD(job.fp8_dispatch, TOGGLE)},
};

typedef struct plan_texts {
    const char *fields[COUNT_OF(fields)];
    const char *imbalance;
    const char *memory_limit;
    const char *top;
    const char *format;
} plan_texts;

static bool parse_field(const plan_field *field, const char *text, plan_request *request,
                        model_error *error)
{
    int value = 0;
    bool ok = field->is_word ? model_parse_word(field->vocabulary, text, &value, error) == MODEL_OK
                             : parse_integer(text, 1, MODEL_MAX_RANKS, &value, error);
    memcpy((char *)request + field->offset, &value, sizeof value);
    return ok || error_prefix(error, "--%s: ", field->flag);
}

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

static bool parse_memory_limit(const char *text, double *limit_bytes, model_error *error)
{
    int64_t bytes = 0;
    if (text && !parse_bytes(text, &bytes, error))
        return error_prefix(error, "--memory-limit: ");
    *limit_bytes = (double)bytes;
    return !text || bytes >= 1 << 20 ||
           error_set(error, "--memory-limit: '%.80s' is under 1 MiB; give a unit, as in 72GiB",
                     text);
}

static bool parse_texts(const plan_texts *texts, plan_request *request, model_error *error)
{
    if (request->systems.count == 0)
        return error_set(error, "plan needs --system; `flitwise list` names them");
    if (!request->model)
        return error_set(error, "plan needs --model, the path of a Hugging Face config.json");
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        if (!texts->fields[i] && i < REQUIRED_FIELDS)
            return error_set(error, "plan needs --%s, the %s", fields[i].flag, fields[i].help);
        if (texts->fields[i] && !parse_field(&fields[i], texts->fields[i], request, error))
            return false;
    }
    if (texts->imbalance && !parse_positive(texts->imbalance, &request->job.imbalance, error))
        return error_prefix(error, "--imbalance: ");
    if (!parse_memory_limit(texts->memory_limit, &request->job.memory_limit_bytes, error) ||
        !page_check_path(request->report, error) || !parse_top(texts->top, &request->top, error) ||
        !output_format_parse(texts->format, &request->format, error))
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
         .values = &request->systems},
        {"model", "FILE", "a Hugging Face config.json, or its folder", .value = &request->model},
    };
    const option_spec last[] = {
        {"imbalance", "RATIO", "the busiest EP rank's tokens over the mean (a random router's)",
         .value = &texts.imbalance},
        {"order", "LIST", "the dimensions, innermost first (tp-cp-ep-dp-pp)",
         .value = &request->job.order},
        {"memory-limit", "SIZE", "what a rank may allocate (the accelerator's usable memory)",
         .value = &texts.memory_limit},
        {"set", "NAME=VALUE", "change a parameter; repeat a name to compare its values",
         .values = &request->settings},
        {"what-if", "NAME=VALUE", "compare with this one change; repeatable",
         .values = &request->what_ifs},
        {"top", "N", "layouts to show for each system, or all (10)", .value = &texts.top},
        {"explain", "", "list the best layout's collectives", .flag = &request->explain},
        FORMAT_OPTION(&texts.format),
        REPORT_OPTION(&request->report),
    };
    option_spec options[COUNT_OF(first) + COUNT_OF(fields) + COUNT_OF(last)];
    memcpy(options, first, sizeof first);
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        options[COUNT_OF(first) + i] = (option_spec){fields[i].flag, fields[i].placeholder,
                                                     fields[i].help, .value = &texts.fields[i]};
    memcpy(options + COUNT_OF(first) + COUNT_OF(fields), last, sizeof last);
    command_line line = {.usage = "flitwise plan --system NAME --model FILE --gpus N "
                                  "--global-batch N --seq N [OPTION]...",
                         .description = description,
                         .options = options,
                         .option_count = COUNT_OF(options)};
    bool ok = options_parse(&line, argc, argv);
    *exit_status = line.exit_status;
    model_error error;
    if (ok && !(ok = parse_texts(&texts, request, &error)))
        *exit_status = complain("%s", error.message);
    return ok;
}
