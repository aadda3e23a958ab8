#include "commands.h"

#include "common/messages.h"
#include "common/options.h"
#include "common/whole_output.h"
#include "measure/import/import.h"
#include "measure/support/allocate.h"
#include "measure/timings/measurement_csv.h"

typedef struct import_request {
    const command_line *line;
    import_hints hints;
} import_request;

static bool write_row(const measurement *row, void *out, model_error *error)
{
    (void)error;
    measurement_write(out, row);
    return true;
}

static bool write_csv(FILE *out, void *context, model_error *error)
{
    const import_request *request = context;
    measurements_write_header(out);
    return import_measurements(request->line->operands, request->line->operand_count,
                               request->hints, write_row, out, error);
}

int import_command(int argc, char **argv)
{
    import_request request = {0};
    output_target target = {0};
    const option_spec options[] = {IMPORT_HINT_OPTIONS(&request.hints), OUTPUT_OPTION(&target),
                                   FORCE_OPTION(&target)};
    command_line line = {
        .usage = "calibrate import [OPTION]... FILE...",
        .description =
            "Turns logs of nccl-tests, rccl-tests, NCCL Inspector, all_reduce_bench.py,\n"
            "ds_bench, hccl_test, OSU, perftest, nvbandwidth and p2pBandwidthLatencyTest\n"
            "into measurement CSV.\n"
            "A FILE may also be measurement CSV, a folder, or - for standard input.",
        .options = options,
        .option_count = COUNT_OF(options),
        .max_operands = SIZE_MAX};
    options_parse(&line, argc, argv);
    request.line = &line;
    model_error error;
    return output_write_whole(target, write_csv, &request, &error) ? STATUS_OK
                                                                   : complain("%s", error.message);
}
