#include "measure/check/check.h"

#include "measure/support/allocate.h"

#include <string.h>

bool check_files(const check_request *request, check_result *result, model_error *error)
{
    *result = (check_result){0};
    if (!request->system)
        return error_set(error, "check needs a system, such as one that `flitwise list` shows");
    if (model_system_derive(request->system, request->overrides, request->override_count,
                            &result->system, error) != MODEL_OK ||
        !sample_list_read(&result->timings, request->paths, request->path_count, request->hints,
                          error) ||
        !sample_set_select(&result->usable, result->system, &result->timings, request->run, error))
        return false;
    result->diagnosed = diagnose(result->system, result->usable, true);
    FILE *headline = must_have(fmemopen(result->headline, sizeof result->headline - 1, "w"));
    verdict_print_sentence(&result->diagnosed.judged, headline);
    fclose(headline);
    result->headline[strcspn(result->headline, "\n")] = '\0';
    return true;
}

void check_result_free(check_result *result)
{
    name_list_clear(&result->found);
    name_list_clear(&result->assumed);
    diagnosis_free(&result->diagnosed);
    sample_list_clear(&result->timings);
    model_system_close(result->system);
}
