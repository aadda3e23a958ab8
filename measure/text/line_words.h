/* The words and numbers of a line of tool output. */
#ifndef MEASURE_LINE_WORDS_H
#define MEASURE_LINE_WORDS_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* A view into a line. */
typedef struct word {
    const char *start;
    size_t length; /* 0 past the last word */
} word;

/* A printed number. The true value is within `rounding` of it: half a unit of the last digit. */
typedef struct printed_number {
    double value;
    double rounding;
} printed_number;

/* Advances the cursor past one word. Spaces, '|' and Markdown's backticks separate words. */
word next_word(const char **cursor);

/* Returns the number of words stored, at most `capacity`. */
size_t split_words(const char *text, word *words, size_t capacity);

bool word_is(word candidate, const char *text);

/* Whether it is one of the words in `list`, which has spaces between them. */
bool word_in(word candidate, const char *list);

/* All of the text as one word. */
word whole_word(const char *text);

/* Copies as much as fits, and terminates it. */
void word_copy(word from, char *to, size_t capacity);

/* Parses a word of 1 to 18 digits and nothing else. */
bool word_to_count(word digits, int64_t *count);

/* Parses a finite decimal that is not negative, such as 12, 0.50 or 1.2e+07. */
bool word_to_number(word decimal, printed_number *number);

/* Advances the cursor past a number and its unit, as in "1.5ms" or "1.5 ms". `unit` is empty if no
 * letter follows. */
bool take_quantity(const char **cursor, printed_number *number, word *unit);

/* The 64-bit FNV-1a hash of the word. */
uint64_t word_hash(word text);

static inline bool contains(const char *text, const char *part)
{
    return strstr(text, part) != NULL;
}

static inline bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

bool ends_with(const char *text, const char *end);
size_t count_character(const char *text, char wanted);

/* The text after the first occurrence of `part`; NULL if it does not occur. */
static inline const char *text_after(const char *text, const char *part)
{
    const char *found = strstr(text, part);
    return found != NULL ? found + strlen(part) : NULL;
}

/* The count that follows `label`, as in "nGpus 8" or "Rate: 400"; -1 if there is none. */
int count_after(const char *text, const char *label);

/* Whether two numbers are equal to within their rounding plus a relative `tolerance`. */
bool numbers_agree(printed_number first, printed_number second, double tolerance);

/* `dividend` / `divisor`, with the rounding that it inherits. The divisor must be positive. */
printed_number number_quotient(double dividend, printed_number divisor);

printed_number number_scaled(printed_number number, double factor);

#endif
