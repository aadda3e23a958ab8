#include "plan_flags.h"

#include "common/messages.h"

static const char description[] =
    "Ranks the ways to spread a training job over a cluster. What you give stays\n"
    "fixed; the rest is searched, among the layouts that the framework would run.\n"
    "Defaults are in parentheses.\n"
    "  flitwise plan --system dgx-h100 --model config.json --gpus 64 --global-batch 128 --seq "
    "8192\n"
    "  flitwise plan ... --gpus 64,128,256 --train-tokens 15T --price 2.5\n"
    "  flitwise plan --batch runs.csv --format csv";

bool plan_request_parse(plan_request *request, int argc, char **argv, int *exit_status)
{
    *request = (plan_request){.job = MODEL_JOB_INIT, .given = MODEL_LAYOUT_INIT};
    request->given.schedule = MODEL_SCHEDULE_SUPPORTED;
    ranking_command command = {
        "flitwise plan --system NAME --model FILE --gpus N --global-batch N --seq N [OPTION]...",
        description,
        job_fields,
        &request->job,
        layout_fields,
        &request->given,
        &request->gpu_counts};
    if (!ranking_request_parse(&request->flags, &command, argc, argv, exit_status))
        return false;
    if (request->job.price > 0 && request->job.train_tokens == 0)
        *exit_status = complain("--price needs --train-tokens, such as 15T, to give a cost");
    else if (request->gpu_counts.count > 1 && request->flags.explain &&
             request->flags.format == FORMAT_TABLE)
        *exit_status = complain("--explain takes one count of GPUs, or --format json");
    return *exit_status == STATUS_OK;
}
