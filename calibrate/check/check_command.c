#include "commands.h"

#include "check/check.h"
#include "common/messages.h"
#include "common/systems.h"
#include "measure/support/allocate.h"
#include "report/page.h"

enum {
    STATUS_TOO_LITTLE_DATA = 3
};

int check_command(int argc, char **argv)
{
    static const int statuses[] = {[HEALTH_HEALTHY] = STATUS_OK,
                                   [HEALTH_DEGRADED] = STATUS_CHECK_FAILED,
                                   [HEALTH_UNKNOWN] = STATUS_TOO_LITTLE_DATA};
    const char *name = NULL;
    const char *run = NULL;
    output_format format = FORMAT_TABLE;
    const char *page = NULL;
    option_values settings = {0};
    import_hints hints = {0};
    const option_spec options[] = {{"system", "SYSTEM",
                                    "the system to expect, if not the one that the files show",
                                    .value = &name},
                                   SET_OPTION(&settings),
                                   RUN_OPTION(&run),
                                   FORMAT_OPTION(&format),
                                   REPORT_OPTION(&page),
                                   IMPORT_HINT_OPTIONS(&hints)};
    command_line line = {
        .usage = "calibrate check [OPTION]... FILE...",
        .description =
            "Says whether timings are normal and, if not, the likely cause. A FILE is\n"
            "anything that `import` or `topology` reads, a log of NCCL_DEBUG=INFO, a job\n"
            "script, or a folder of them. Exits with 0 if the timings are healthy, 1 if\n"
            "they are degraded, and 3 if there are too few to say.",
        .options = options,
        .option_count = COUNT_OF(options),
        .max_operands = SIZE_MAX};
    options_parse(&line, argc, argv);
    model_error error;
    die_unless(settings_are_valid(&settings, &error) && page_check_path(page, &error), &error);
    model_system *system = name ? system_open_with(name, NULL, &error) : NULL;
    die_unless(!name || system, &error);
    model_override *overrides = overrides_of_settings(&settings);
    check_request request = {line.operands, line.operand_count, hints,         run,
                             system,        overrides,          settings.count};
    check_result result;
    bool ok = check_files(&request, &result, &error) &&
              (!page || check_page_write(page, &result, &error));
    if (ok && settings.count > 0)
        warn_of_unused_keys(result.against.system);
    if (ok)
        check_print(&result, format);
    int status = ok ? statuses[result.diagnosed.judged.health] : complain("%s", error.message);
    check_result_free(&result);
    free(overrides);
    model_system_close(system);
    return status;
}
