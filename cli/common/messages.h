/* A command's exit statuses, and its messages on standard error. */
#ifndef FLITWISE_CLI_MESSAGES_H
#define FLITWISE_CLI_MESSAGES_H

#include "measure/support/errors.h"

enum {
    STATUS_OK = 0,
    STATUS_CHECK_FAILED = 1,
    STATUS_BAD_INPUT = 2
};

/* Names the program in later messages, and prints every notice from now on, warn_user()'s too. */
void messages_start(const char *name);

/* Prints "program: message". Returns STATUS_BAD_INPUT. */
PRINTF_LIKE(1) int complain(const char *format, ...);

/* Complains, and ends the program with STATUS_BAD_INPUT. */
PRINTF_LIKE(1) _Noreturn void die(const char *format, ...);
void die_unless(bool ok, const model_error *error);

/* Formats a label or a title, which is never freed, so do not make one for each row of a file. */
PRINTF_LIKE(1) const char *lasting_text(const char *format, ...);

#endif
