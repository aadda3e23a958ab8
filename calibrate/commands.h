/* The subcommands of calibrate. Each returns the exit status. */
#ifndef CALIBRATE_COMMANDS_H
#define CALIBRATE_COMMANDS_H

int run_command(int argc, char **argv);
int import_command(int argc, char **argv);
int topology_command(int argc, char **argv);
int fit_command(int argc, char **argv);
int check_command(int argc, char **argv);
int refit_command(int argc, char **argv);

#endif
