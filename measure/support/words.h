/* Compares words, parses numbers, and counts UTF-8 characters. */
#ifndef MEASURE_WORDS_H
#define MEASURE_WORDS_H

#include <flitwise/model.h>

static inline bool starts_character(char utf8_byte)
{
    return ((unsigned char)utf8_byte & 0xc0) != 0x80;
}

size_t character_count(const char *text, size_t length_bytes);

/* Whether the two differ only in case, spaces and punctuation: "Time (us)" is "time_us". */
bool same_word(const char *left, const char *right);

/* Finds `text` among `words`, ignoring case. An error reads "unknown KIND 'text'". */
bool parse_choice(const char *kind, const char *text, const char *const *words, size_t count,
                  int *index, model_error *error);

bool parse_integer(const char *text, int minimum, int maximum, int *value, model_error *error);

/* A whole number of bytes from 1 to MODEL_MAX_BYTES, such as "512" or "1GiB". */
bool parse_bytes(const char *text, int64_t *bytes, model_error *error);

/* Writes units / 10^decimals without trailing zeros, in at most 24 bytes. Importing a long log
 * would otherwise spend most of its time in snprintf(). */
void format_fixed(uint64_t units, int decimals, char *text);

#endif
