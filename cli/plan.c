#include "commands.h"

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
    if (!result)
        return complain("%s", error.message);
    print_plan(result, request.format);
    json_decref(result);
    return STATUS_OK;
}
