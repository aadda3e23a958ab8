/* The subcommands of flitwise. argv[0] is the subcommand; each returns the exit status. One runs
 * in a process, so its state is a static variable, which owns what it opens until the end. */
#ifndef FLITWISE_CLI_COMMANDS_H
#define FLITWISE_CLI_COMMANDS_H

int list_command(int argc, char **argv);
int show_command(int argc, char **argv);
int plan_command(int argc, char **argv);
int serve_command(int argc, char **argv);
int predict_command(int argc, char **argv);
int validate_command(int argc, char **argv);

#endif
