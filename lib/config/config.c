#include "config.h"

#include "spelling.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

bool is_among(const char *word, const char *words)
{
    size_t length = strlen(word);
    while (*words) {
        size_t listed = strcspn(words, " ");
        if (listed == length && strncmp(word, words, length) == 0)
            return true;
        words += listed + (words[listed] == ' ');
    }
    return false;
}

void config_add(config *file, const char *key, const char *text, config_kind kind, int line)
{
    size_t size_bytes = sizeof(config_entry) + strlen(key) + strlen(text) + 2;
    config_entry *entry = arena_allocate(&file->memory, size_bytes, NULL);
    if (!entry)
        return;
    *entry = (config_entry){.kind = kind, .line = line};
    entry->text = memcpy(stpcpy(entry->key, key) + 1, text, strlen(text) + 1);
    *(file->last ? &file->last->next : &file->first) = entry;
    file->last = entry;
}

const char *config_key(const config *file, const config_entry *entry)
{
    size_t length = strlen(file->scope);
    return strncmp(entry->key, file->scope, length) == 0 ? entry->key + length : NULL;
}

model_error *config_note(config *file)
{
    model_transformer *noted = file->transformer;
    return noted->note_count < MAX_NOTES ? &noted->notes[noted->note_count++] : NULL;
}

model_error *config_fail(config *file)
{
    model_error *error = file->has_failed ? NULL : file->error;
    file->has_failed = true;
    return error;
}

/* A key that is given twice, or under two synonyms, must have the same value both times. */
const config_entry *config_find(config *file, const char *keys)
{
    const config_entry *found = NULL;
    for (config_entry *entry = file->first; entry; entry = entry->next) {
        const char *key = config_key(file, entry);
        if (!key || !is_among(key, keys) || (found && !entry->line))
            continue;
        entry->was_read = true;
        if (!found || found->kind == CONFIG_NULL)
            found = entry;
        else if (entry->kind != CONFIG_NULL && strcmp(found->text, entry->text) != 0)
            error_set(config_fail(file), "%s:%d: %s is %.40s, but %s on line %d is %.40s",
                      file->label, entry->line, entry->key, entry->text, found->key, found->line,
                      found->text);
    }
    return found;
}

const config_entry *config_value(config *file, const char *keys)
{
    const config_entry *entry = config_find(file, keys);
    return entry && entry->kind != CONFIG_NULL ? entry : NULL;
}

void config_refuse(config *file, const char *keys, const char *format, ...)
{
    const config_entry *entry = config_find(file, keys);
    char cause[512];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    model_error *error = config_fail(file);
    if (entry && entry->line)
        error_set(error, "%s:%d: %s %s", file->label, entry->line, entry->key, cause);
    else if (entry)
        error_set(error, "%s: %s is missing, and its default %s", file->label, entry->key, cause);
    else
        error_set(error, "%s: %s%.*s %s", file->label, file->scope, (int)strcspn(keys, " "), keys,
                  cause);
}

void config_missing(config *file, const char *keys)
{
    if (file->has_failed)
        return;
    char usual[64];
    (void)snprintf(usual, sizeof usual, "%.*s", (int)strcspn(keys, " "), keys);
    config_refuse(file, keys, config_find(file, keys) ? "is null" : "is missing");
    for (const config_entry *entry = file->first; entry; entry = entry->next) {
        const char *key = config_key(file, entry);
        if (key && entry->line && !entry->was_read && same_word(key, usual))
            error_append(file->error, "; line %d has \"%.60s\"", entry->line, key);
    }
}

const char *config_text(config *file, const char *keys, const char *fallback)
{
    const config_entry *entry = config_value(file, keys);
    if (entry && entry->kind != CONFIG_SCALAR)
        config_refuse(file, keys, "must be one value, not %s",
                      entry->kind == CONFIG_LIST ? "a list" : "an object");
    return entry && entry->kind == CONFIG_SCALAR ? entry->text : fallback;
}

double config_number(config *file, const char *keys, double fallback)
{
    const char *text = config_text(file, keys, NULL);
    double value = fallback;
    if (text && (text[strspn(text, "0123456789.eE+-")] ||
                 model_parse_quantity(MODEL_QUANTITY_NUMBER, text, &value, NULL) != MODEL_OK))
        config_refuse(file, keys, "must be a number that is not negative, not \"%.40s\"", text);
    return value;
}

bool config_flag(config *file, const char *keys, bool fallback)
{
    const char *text = config_text(file, keys, NULL);
    if (text && !is_among(text, "true True TRUE 1 false False FALSE 0"))
        config_refuse(file, keys, "must be true or false, not \"%.40s\"", text);
    return text ? is_among(text, "true True TRUE 1") : fallback;
}

static int whole_number(config *file, const char *keys, int minimum, int maximum)
{
    double value = config_number(file, keys, minimum);
    if (value >= minimum && value <= maximum && value == floor(value))
        return (int)value;
    config_refuse(file, keys, "must be a whole number from %d to %d, not %.40s", minimum, maximum,
                  config_text(file, keys, ""));
    return minimum;
}

int config_count(config *file, const char *keys, int maximum, int fallback)
{
    return config_value(file, keys) ? whole_number(file, keys, 0, maximum) : fallback;
}

int config_size(config *file, const char *keys, int maximum)
{
    if (!config_value(file, keys))
        config_missing(file, keys);
    return whole_number(file, keys, 1, maximum);
}
