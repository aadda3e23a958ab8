#include "commands.h"

#include "common/options.h"
#include "measure/support/allocate.h"

int main(int argc, char **argv)
{
    static const subcommand subcommands[] = {
        {"run", "measure this machine or cluster, then check it and fit a system", run_command},
        {"import", "turn benchmark logs into measurement CSV", import_command},
        {"topology", "turn a node's topology into a system file", topology_command},
        {"fit", "fit a system to timings", fit_command},
        {"check", "say whether timings are normal, and if not why", check_command},
        {"refit", "fit the constants that a database's systems share", refit_command},
    };
    const program self = {"calibrate", "Learns a cluster from its measurements.", subcommands,
                          COUNT_OF(subcommands)};
    return program_main(&self, argc, argv);
}
