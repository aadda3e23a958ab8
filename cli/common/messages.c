#include "common/messages.h"

#include "measure/support/allocate.h"
#include "measure/support/names.h"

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

void die(const char *format, ...)
{
    char message[MAX_NOTICE_BYTES];
    FORMAT_INTO(message, sizeof message, format);
    exit(complain("%s", message));
}

void die_unless(bool ok, const model_error *error)
{
    if (!ok)
        die("%s", error->message);
}

const char *lasting_text(const char *format, ...)
{
    static name_list texts;
    char *text = NULL;
    size_t length = 0;
    FILE *out = must_have(open_memstream(&text, &length));
    va_list arguments;
    va_start(arguments, format);
    vfprintf(out, format, arguments);
    va_end(arguments);
    fclose(out);
    const char *kept = name_list_keep(&texts, must_have(text));
    free(text);
    return kept;
}
