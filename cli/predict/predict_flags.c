#include "predict_flags.h"

#include "common/messages.h"
#include "common/systems.h"
#include "measure/support/allocate.h"
#include "report/page.h"

#include <string.h>

static const char description[] =
    "Predicts one size or, without --bytes, a sweep. Defaults are in parentheses.\n"
    "  flitwise predict --system dgx-h100 --op all_reduce --ranks 8 --bytes 1GiB --explain\n"
    "  flitwise predict --system dgx-b200 --system gb200-nvl72 --op alltoall --ranks 16,64\n"
    "  flitwise predict --system dgx-h100 --op all_gather --mesh dp=4,tp=8 --dimension dp\n"
    "  flitwise predict --system dgx-h100 --op all_reduce --ranks 8 --kernel library,pull,push\n"
    "  flitwise predict --system dgx-h100 --op dispatch --ranks 32 --kernel low_latency \\\n"
    "      --tokens 128 --hidden 7168 --experts 256 --top-k 8 --datatype fp8\n"
    "  flitwise predict --batch queries.csv --format csv";

bool predict_flags_parse(predict_flags *flags, int argc, char **argv, int *exit_status)
{
    const option_spec general[] = {
        {"system", "NAME", "a stock system or a YAML file; repeat it to compare",
         .values = &flags->systems.names},
        SET_OPTION(&flags->systems.settings),
        WHAT_IF_OPTION(&flags->systems.what_ifs),
        FORMAT_OPTION(&flags->format),
        REPORT_OPTION(&flags->report),
        {"batch", "FILE", "predict each row of a CSV file; - is standard input",
         .value = &flags->batch},
    };
    const option_spec specific[] = {
        {"mesh", "LIST", "in place of --ranks: a device mesh, outermost first, such as dp=4,tp=8",
         .value = &flags->mesh},
        {"dimension", "NAME", "the mesh's dimension that the groups span, or several with commas",
         .value = &flags->dimension},
        {"rank-list", "LIST", "the group's accelerators, such as 0-3,8,16-64:8",
         .value = &flags->rank_list},
        {"traffic", "FILE", "alltoall: a CSV matrix of weights, a row for each sender",
         .value = &flags->traffic},
        {"min-bytes", "SIZE", "where a sweep starts (8)", .value = &flags->min_bytes},
        {"max-bytes", "SIZE", "where it ends (8GiB)", .value = &flags->max_bytes},
        {"step-factor", "N", "from one size to the next (2)", .value = &flags->step_factor},
        {"explain", "", "show why, from the link's rate to the bus bandwidth",
         .flag = &flags->explain},
    };
    option_spec options[COUNT_OF(general) + QUERY_FIELD_COUNT + COUNT_OF(specific)];
    option_spec *query_options = options + COUNT_OF(general);
    memcpy(options, general, sizeof general);
    memcpy(field_flags_declare(&flags->query, query_fields, query_options), specific,
           sizeof specific);
    option_spec *kernel = &query_options[QUERY_FIELD_KERNEL];
    kernel->help = "the code that runs it; repeat it to compare";
    kernel->value = NULL;
    kernel->values = &flags->kernels;

    command_line line = {.usage = "flitwise predict --system NAME --op OP --ranks N [OPTION]...",
                         .description = description,
                         .options = options,
                         .option_count = COUNT_OF(options)};
    options_parse(&line, argc, argv);
    if (flags->batch)
        *exit_status = check_batch_flags(&flags->systems, query_options,
                                         COUNT_OF(options) - COUNT_OF(general));
    return *exit_status == STATUS_OK;
}
