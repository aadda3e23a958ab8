#include "commands.h"

#include "common/messages.h"
#include "plan_output.h"

int plan_command(int argc, char **argv)
{
    plan_request request;
    int status = STATUS_OK;
    if (!plan_request_parse(&request, argc, argv, &status))
        return status;
    if (request.flags.measured)
        return complain("plan does not take --measured");
    if (request.flags.batch)
        return print_plan_batch(&request);
    model_error error;
    plan_result result;
    if (!plan_result_compute(&request, &result, &error) ||
        (request.flags.report && !plan_page_write(request.flags.report, &result, &error))) {
        status = complain("%s", error.message);
    } else if (request.flags.format == FORMAT_JSON) {
        json_t *document = plan_document(&result, request.flags.explain);
        json_print(stdout, document);
        json_decref(document);
    } else if (request.flags.format == FORMAT_CSV) {
        print_plan_csv(&result);
    } else {
        print_plan_tables(&result, request.flags.explain);
    }
    plan_result_free(&result);
    return status;
}
