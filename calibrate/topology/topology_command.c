#include "commands.h"

#include "common/messages.h"
#include "common/options.h"
#include "common/whole_output.h"
#include "measure/support/allocate.h"
#include "topology/system_file.h"

typedef struct topology_request {
    command_line line;
    const char *base;
} topology_request;

static bool write_system(FILE *out, void *context, model_error *error)
{
    const topology_request *request = context;
    node_facts node = {0};
    name_list sources = {0};
    bool ok = topology_read(request->line.operands, request->line.operand_count, &node, &sources,
                            error) &&
              system_file_write(out, &(system_request){&node, request->base, &sources, false, NULL},
                                error);
    name_list_clear(&sources);
    return ok;
}

int topology_command(int argc, char **argv)
{
    topology_request request = {0};
    output_target target = {0};
    const option_spec options[] = {
        {"base", "SYSTEM", "extend this system, and not the nearest", .value = &request.base},
        OUTPUT_OPTION(&target),
        FORCE_OPTION(&target)};
    request.line = (command_line){
        .usage = "calibrate topology [OPTION]... FILE...",
        .description =
            "Turns one node's nvidia-smi topo -m, rocm-smi --showtopo, NCCL topology XML,\n"
            "ibstat and ibv_devinfo into a system file, and lists what it had to assume.\n"
            "A FILE may also be a folder, or - for standard input.",
        .options = options,
        .option_count = COUNT_OF(options),
        .max_operands = SIZE_MAX};
    options_parse(&request.line, argc, argv);
    model_error error;
    return output_write_whole(target, write_system, &request, &error)
               ? STATUS_OK
               : complain("%s", error.message);
}
