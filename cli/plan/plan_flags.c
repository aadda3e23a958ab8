#include "plan_flags.h"

static const char description[] =
    "Ranks the ways to spread a training job over a cluster. What you give stays\n"
    "fixed; the rest is searched, among the layouts that the framework would run.\n"
    "Defaults are in parentheses.\n"
    "  flitwise plan --system dgx-h100 --model config.json --gpus 64 --global-batch 128 --seq "
    "8192\n"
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
        &request->given};
    return ranking_request_parse(&request->flags, &command, argc, argv, exit_status);
}
