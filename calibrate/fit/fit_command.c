#include "commands.h"

#include "check/check.h"
#include "common/messages.h"
#include "common/options.h"
#include "common/systems.h"
#include "fit/fit.h"
#include "measure/support/allocate.h"
#include "report/page.h"

int fit_command(int argc, char **argv)
{
    option_values settings = {0};
    fit_request request = {.base.settings = &settings};
    import_hints hints = {0};
    const char *format = NULL;
    const option_spec options[] = {{"base", "SYSTEM",
                                    "the name or file of the system to start from",
                                    .value = &request.base.name},
                                   SET_OPTION(&settings),
                                   OUTPUT_OPTION(&request.output),
                                   FORCE_OPTION(&request.output),
                                   RUN_OPTION(&request.run),
                                   {"no-correction", NULL, "fit only the physical parameters",
                                    .flag = &request.omits_correction},
                                   FORMAT_OPTION(&format),
                                   REPORT_OPTION(&request.page),
                                   IMPORT_HINT_OPTIONS(&hints)};
    command_line line = {
        .usage = "calibrate fit --base SYSTEM --output FILE.yaml [OPTION]... FILE...",
        .description = "Fits a system to timings, and writes a file that extends it.\n"
                       "A FILE is anything that `import` reads.",
        .options = options,
        .option_count = COUNT_OF(options),
        .max_operands = SIZE_MAX};
    if (!options_parse(&line, argc, argv))
        return line.exit_status;
    if (!request.base.name)
        return complain("fit needs --base, such as a system that `flitwise list` shows");
    model_error error;
    sample_list timings = {0};
    bool ok = output_format_parse(format, &request.format, &error) &&
              page_check_path(request.page, &error) &&
              sample_list_read(&timings, line.operands, line.operand_count, hints, &error) &&
              fit_timings(&request, &timings, &error);
    sample_list_clear(&timings);
    return ok ? STATUS_OK : complain("%s", error.message);
}
