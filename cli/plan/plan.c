#include "commands.h"

#include "common/messages.h"
#include "plan_page.h"
#include "plan_result.h"
#include "plan_tables.h"

int plan_command(int argc, char **argv)
{
    plan_request request;
    int status = STATUS_OK;
    if (!plan_request_parse(&request, argc, argv, &status))
        return status;
    model_error error;
    json_t *result = plan_result(&request, &error);
    bool ok = result && (!request.report || plan_page_write(request.report, result, &error));
    if (ok)
        print_plan(result, request.format);
    json_decref(result);
    return ok ? STATUS_OK : complain("%s", error.message);
}
