#include "common/messages.h"

#include <stdlib.h>

static const char *program_name = "flitwise";

/* Messages quote users' files, whose control characters must not reach a terminal. */
static void print_notice(notice_level level, const char *message)
{
    char plain[MAX_NOTICE_BYTES];
    snprintf(plain, sizeof plain, "%s", message);
    for (char *c = plain; *c; c++)
        if ((unsigned char)*c < ' ' || *c == '\x7f')
            *c = '?';
    fflush(stdout);
    fprintf(stderr, "%s: %s%s\n", program_name, level == NOTICE_WARNING ? "warning: " : "", plain);
    if (level == NOTICE_FATAL)
        exit(STATUS_BAD_INPUT);
}

void messages_start(const char *name)
{
    program_name = name;
    notice_handler_set(print_notice);
}

int complain(const char *format, ...)
{
    char message[MAX_NOTICE_BYTES];
    FORMAT_INTO(message, sizeof message, format);
    print_notice(NOTICE_ERROR, message);
    return STATUS_BAD_INPUT;
}
