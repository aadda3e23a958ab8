#include "measure/support/errors.h"

static notice_handler *current_handler;

void notice_handler_set(notice_handler *handler)
{
    current_handler = handler;
}

void notify(notice_level level, const char *message)
{
    if (current_handler)
        current_handler(level, message);
}

void warn_user(const char *format, ...)
{
    char message[MAX_NOTICE_BYTES];
    FORMAT_INTO(message, sizeof message, format);
    notify(NOTICE_WARNING, message);
}

bool error_unknown_word(model_error *error, const char *kind, const char *text,
                        const char *const *words, size_t count)
{
    error_set(error, "unknown %s '%.80s'", kind, text);
    const char *nearest = model_nearest_word(text, words, count);
    if (nearest)
        return error_append(error, "; did you mean '%s'?", nearest);
    const char *joint = "; choose from ";
    for (size_t i = 0; i < count; i++) {
        if (words[i][0]) {
            error_append(error, "%s%s", joint, words[i]);
            joint = ", ";
        }
    }
    return false;
}
