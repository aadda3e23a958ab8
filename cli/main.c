#include "commands.h"

#include "common/options.h"
#include "measure/support/allocate.h"

int main(int argc, char **argv)
{
    static const subcommand subcommands[] = {
        {"list", "list the preset systems, links, accelerators and more", list_command},
        {"show", "describe one of them, or a file of your own", show_command},
        {"predict", "predict the time of a collective, and explain it", predict_command},
        {"plan", "rank the ways to spread a training job over a cluster", plan_command},
        {"serve", "rank the ways to serve a model for inference", serve_command},
        {"validate", "compare predictions with measured timings", validate_command},
    };
    static const program flitwise = {
        .name = "flitwise",
        .summary = "Predicts the time of collective communication on accelerator clusters:\n"
                   "  flitwise predict --system dgx-h100 --op all_reduce --ranks 64 --bytes 1GiB\n"
                   "To check an nccl-tests log or to measure a cluster, use `calibrate`.",
        .subcommands = subcommands,
        .subcommand_count = COUNT_OF(subcommands),
    };
    return program_main(&flitwise, argc, argv);
}
