#include "measure/text/line_words.h"

#include <ctype.h>
#include <math.h>

#define MAX_DIGITS       18 /* fits an int64_t */
#define MAX_COUNT_DIGITS 9  /* fits an int */

/* Bars and backticks surround the cells of a table that was pasted from Markdown. */
static bool is_separator(char letter)
{
    return letter == ' ' || letter == '|' || letter == '`';
}

word next_word(const char **cursor)
{
    const char *at = *cursor;
    while (is_separator(*at))
        at++;
    const char *start = at;
    while (*at != '\0' && !is_separator(*at))
        at++;
    *cursor = at;
    return (word){start, (size_t)(at - start)};
}

size_t split_words(const char *text, word *words, size_t capacity)
{
    size_t count = 0;
    while (count < capacity && (words[count] = next_word(&text)).length > 0)
        count++;
    return count;
}

bool word_is(word candidate, const char *text)
{
    size_t at = 0;
    while (at < candidate.length && candidate.start[at] == text[at])
        at++;
    return at == candidate.length && text[at] == '\0';
}

bool word_in(word candidate, const char *list)
{
    size_t length = candidate.length;
    for (const char *at = list; length > 0 && (at = strchr(at, *candidate.start)) != NULL; at++)
        if ((at == list || at[-1] == ' ') && strncmp(at, candidate.start, length) == 0 &&
            (at[length] == ' ' || at[length] == '\0'))
            return true;
    return false;
}

word whole_word(const char *text)
{
    return (word){text, strlen(text)};
}

void word_copy(word from, char *to, size_t capacity)
{
    size_t length = from.length < capacity ? from.length : capacity - 1;
    memcpy(to, from.start, length);
    to[length] = '\0';
}

/* Moves the leading digits of `rest` onto the end of `value`, and returns how many they were. */
static int take_digits(word *rest, uint64_t *value)
{
    int count = 0;
    for (; rest->length > 0 && *rest->start >= '0' && *rest->start <= '9'; count++) {
        *value = *value * 10 + (uint64_t)(*rest->start++ - '0');
        rest->length--;
    }
    return count;
}

static bool take_letter(word *rest, char letter)
{
    if (rest->length == 0 || *rest->start != letter)
        return false;
    rest->start++;
    rest->length--;
    return true;
}

bool word_to_count(word digits, int64_t *count)
{
    uint64_t value = 0;
    int length = take_digits(&digits, &value);
    if (length == 0 || length > MAX_DIGITS || digits.length > 0)
        return false;
    *count = (int64_t)value;
    return true;
}

static bool take_exponent(word *rest, int *exponent)
{
    if (!take_letter(rest, 'e') && !take_letter(rest, 'E'))
        return true;
    bool negative = !take_letter(rest, '+') && take_letter(rest, '-');
    uint64_t size = 0;
    int length = take_digits(rest, &size);
    if (length == 0 || length > 2)
        return false;
    *exponent += negative ? -(int)size : (int)size;
    return true;
}

/* strtod() will not do: `rounding` depends on how many digits were printed. */
bool word_to_number(word decimal, printed_number *number)
{
    uint64_t digits = 0;
    int integer_digits = take_digits(&decimal, &digits);
    int decimals = take_letter(&decimal, '.') ? take_digits(&decimal, &digits) : 0;
    int exponent = -decimals;
    if (integer_digits == 0 || integer_digits + decimals > MAX_DIGITS ||
        !take_exponent(&decimal, &exponent) || decimal.length > 0)
        return false;
    double power = 1;
    for (int step = exponent < 0 ? -exponent : exponent; step > 0; step--)
        power *= 10;
    number->value = exponent < 0 ? (double)digits / power : (double)digits * power;
    number->rounding = exponent < 0 ? 0.5 / power : 0.5 * power;
    return true;
}

bool take_quantity(const char **cursor, printed_number *number, word *unit)
{
    word first = next_word(cursor);
    word digits = {first.start, strspn(first.start, "0123456789.")};
    *unit = (word){first.start + digits.length, first.length - digits.length};
    const char *after = *cursor;
    word second = next_word(&after);
    if (unit->length == 0 && isalpha((unsigned char)*second.start)) {
        *unit = second;
        *cursor = after;
    }
    return word_to_number(digits, number);
}

uint64_t word_hash(word text)
{
    uint64_t hash = UINT64_C(0xcbf29ce484222325);
    for (size_t i = 0; i < text.length; i++)
        hash = (hash ^ (unsigned char)text.start[i]) * UINT64_C(0x100000001b3);
    return hash;
}

bool ends_with(const char *text, const char *end)
{
    return strlen(text) >= strlen(end) && strcmp(text + strlen(text) - strlen(end), end) == 0;
}

size_t count_character(const char *text, char wanted)
{
    size_t count = 0;
    for (; *text != '\0'; text++)
        count += *text == wanted;
    return count;
}

int count_after(const char *text, const char *label)
{
    const char *after = text_after(text, label);
    if (after == NULL)
        return -1;
    after += strspn(after, " :");
    word digits = {after, strspn(after, "0123456789")};
    int64_t count = 0;
    return digits.length <= MAX_COUNT_DIGITS && word_to_count(digits, &count) ? (int)count : -1;
}

bool numbers_agree(printed_number first, printed_number second, double tolerance)
{
    return fabs(first.value - second.value) <=
           first.rounding + second.rounding + tolerance * first.value;
}

printed_number number_quotient(double dividend, printed_number divisor)
{
    double value = dividend / divisor.value;
    return (printed_number){value, dividend / (divisor.value - divisor.rounding) - value};
}

printed_number number_scaled(printed_number number, double factor)
{
    return (printed_number){number.value * factor, number.rounding * factor};
}
