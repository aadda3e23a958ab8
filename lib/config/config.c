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

const char *config_key(const config *file, const config_entry *entry)
{
    const char *key = text_of(&file->texts, entry->key);
    size_t length = strlen(file->scope);
    return strncmp(key, file->scope, length) == 0 ? key + length : NULL;
}

/* Marks the config as failed. Returns true for its first failure, the only one that is reported. */
static bool starts_failing(config *file)
{
    bool is_first = file->status == MODEL_OK;
    if (is_first)
        file->status = MODEL_ERROR_DESCRIPTION;
    return is_first;
}

/* A key that is given twice, or under two synonyms, must have the same value both times. */
static void check_agreement(config *file, const config_entry *first, const config_entry *second)
{
    const text_pool *texts = &file->texts;
    if (strcmp(text_of(texts, first->text), text_of(texts, second->text)) != 0 &&
        starts_failing(file))
        error_set(file->error, "%s:%d: %s is %.40s, but %s on line %d is %.40s", file->label,
                  second->line, text_of(texts, second->key), text_of(texts, second->text),
                  text_of(texts, first->key), first->line, text_of(texts, first->text));
}

const config_entry *config_find(config *file, const char *keys)
{
    const config_entry *found = NULL;
    for (size_t i = 0; i < file->count; i++) {
        config_entry *entry = &file->entries[i];
        const char *key = config_key(file, entry);
        if (!key || !is_among(key, keys) || (found && !entry->line))
            continue;
        entry->was_read = true;
        if (!found || found->kind == CONFIG_NULL)
            found = entry;
        else if (entry->kind != CONFIG_NULL)
            check_agreement(file, found, entry);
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
    if (!starts_failing(file))
        return;
    char cause[512];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    if (entry && entry->line)
        error_set(file->error, "%s:%d: %s %s", file->label, entry->line,
                  text_of(&file->texts, entry->key), cause);
    else if (entry)
        error_set(file->error, "%s: %s is missing, and its default %s", file->label,
                  text_of(&file->texts, entry->key), cause);
    else
        error_set(file->error, "%s: %s%.*s %s", file->label, file->scope, (int)strcspn(keys, " "),
                  keys, cause);
}

void config_missing(config *file, const char *keys)
{
    if (file->status != MODEL_OK)
        return;
    char usual[64];
    (void)snprintf(usual, sizeof usual, "%.*s", (int)strcspn(keys, " "), keys);
    config_refuse(file, keys, config_find(file, keys) ? "is null" : "is missing");
    for (size_t i = 0; i < file->count; i++) {
        const char *key = config_key(file, &file->entries[i]);
        if (key && !file->entries[i].was_read && same_word(key, usual))
            error_append(file->error, "; line %d has \"%.60s\"", file->entries[i].line, key);
    }
}

const char *config_text(config *file, const char *keys, const char *fallback)
{
    const config_entry *entry = config_value(file, keys);
    if (entry && entry->kind != CONFIG_SCALAR)
        config_refuse(file, keys, "must be one value, not %s",
                      entry->kind == CONFIG_LIST ? "a list" : "an object");
    return entry && entry->kind == CONFIG_SCALAR ? text_of(&file->texts, entry->text) : fallback;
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
