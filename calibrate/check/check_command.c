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
    const char *format_name = NULL;
    const char *report = NULL;
    option_values settings = {0};
    import_hints hints = {0};
    const option_spec options[] = {
        {"system", "SYSTEM", "the name or file of the system to expect", .value = &name},
        SET_OPTION(&settings),
        RUN_OPTION(&run),
        FORMAT_OPTION(&format_name),
        REPORT_OPTION(&report),
        IMPORT_HINT_OPTIONS(&hints)};
    command_line line = {
        .usage = "calibrate check --system SYSTEM [OPTION]... FILE...",
        .description =
            "Says whether timings are normal for a system and, if not, the likely cause.\n"
            "A FILE is anything that `import` reads. Exits with 0 if they are healthy,\n"
            "1 if they are degraded, and 3 if there are too few to say.",
        .options = options,
        .option_count = COUNT_OF(options),
        .max_operands = SIZE_MAX};
    if (!options_parse(&line, argc, argv))
        return line.exit_status;
    if (!name)
        return complain("check needs --system, such as one that `flitwise list` shows");
    model_error error;
    output_format format;
    sample_list timings = {0};
    sample_set usable;
    model_system *system = system_open_with(name, &settings, &error);
    bool ok = system && output_format_parse(format_name, &format, &error) &&
              page_check_path(report, &error) &&
              sample_list_read(&timings, line.operands, line.operand_count, hints, &error) &&
              sample_set_select(&usable, system, &timings, run, &error);
    diagnosis result = ok ? diagnose(system, usable, true) : (diagnosis){0};
    ok = ok && (!report || check_page_write(report, system, usable, &result, &error));
    if (ok)
        check_print(system, &result, format);
    int status = ok ? statuses[result.judged.health] : complain("%s", error.message);
    diagnosis_free(&result);
    sample_list_clear(&timings);
    model_system_close(system);
    return status;
}
