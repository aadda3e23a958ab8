#include "commands.h"

#include "common/messages.h"
#include "measure/support/allocate.h"
#include "plan_measured.h"
#include "plan_output.h"

static int print_plan(const plan_request *request)
{
    int status = STATUS_OK;
    model_error error;
    plan_result result;
    if (!plan_result_compute(request, &result, &error) ||
        (request->flags.report && !plan_page_write(request->flags.report, &result, &error))) {
        status = complain("%s", error.message);
    } else if (request->flags.format == FORMAT_JSON) {
        json_t *document = plan_document(&result, request->flags.explain);
        json_print(stdout, document);
        json_decref(document);
    } else if (request->flags.format == FORMAT_CSV) {
        print_plan_csv(&result);
    } else {
        print_plan_tables(&result, request->flags.explain);
    }
    plan_result_free(&result);
    return status;
}

int plan_command(int argc, char **argv)
{
    plan_request request;
    int status = STATUS_OK;
    if (!plan_request_parse(&request, argc, argv, &status))
        return status;
    model_runs *measured = request.flags.measured ? must_have(model_runs_create()) : NULL;
    model_error error;
    if (measured && !read_measured_steps(&request, measured, &error)) {
        status = complain("%s", error.message);
    } else {
        request.job.measured = measured;
        status = request.flags.batch ? print_plan_batch(&request) : print_plan(&request);
    }
    model_runs_close(measured);
    return status;
}
