#include "measure/support/words.h"

#include "measure/support/errors.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

/* The next letter or digit, in lower case, with both micro signs as 'u'; 0 at the end. */
static int next_letter(const char **text)
{
    while (**text) {
        if (strncmp(*text, "\u00b5", 2) == 0 || strncmp(*text, "\u03bc", 2) == 0) {
            *text += 2;
            return 'u';
        }
        unsigned char c = (unsigned char)*(*text)++;
        if (isalnum(c) || c >= 0x80)
            return tolower(c);
    }
    return 0;
}

bool same_word(const char *left, const char *right)
{
    for (;;) {
        int letter = next_letter(&left);
        if (letter != next_letter(&right))
            return false;
        if (!letter)
            return true;
    }
}

bool parse_choice(const char *kind, const char *text, const char *const *words, size_t count,
                  int *index, model_error *error)
{
    for (size_t i = 0; i < count; i++) {
        if (same_word(text, words[i])) {
            *index = (int)i;
            return true;
        }
    }
    return error_unknown_word(error, kind, text, words, count);
}

/* Nearly every cell of a long file is a few plain digits, which need no search for a unit. */
static bool parse_digits(const char *text, double *value)
{
    size_t length = 0;
    for (*value = 0; length < 15 && text[length] >= '0' && text[length] <= '9'; length++)
        *value = *value * 10 + (text[length] - '0');
    return length > 0 && !text[length];
}

bool parse_integer(const char *text, int minimum, int maximum, int *value, model_error *error)
{
    double number = 0;
    bool is_number = parse_digits(text, &number) ||
                     (!strpbrk(text, "%/") &&
                      model_parse_quantity(MODEL_QUANTITY_NUMBER, text, &number, NULL) == MODEL_OK);
    if (!is_number || number != floor(number) || number < minimum || number > maximum)
        return error_set(error, "'%.80s' is not a whole number from %d to %d", text, minimum,
                         maximum);
    *value = (int)number;
    return true;
}

bool parse_bytes(const char *text, int64_t *bytes, model_error *error)
{
    double size = 0;
    if (!parse_digits(text, &size) || size < 1)
        return model_parse_bytes(text, bytes, error) == MODEL_OK;
    *bytes = (int64_t)size;
    return true;
}

void format_fixed(uint64_t units, int decimals, char *text)
{
    for (; decimals > 0 && units % 10 == 0; decimals--)
        units /= 10;
    char reversed[24];
    int length = 0;
    for (; units > 0 || length <= decimals; units /= 10)
        reversed[length++] = (char)('0' + units % 10);
    while (length > 0) {
        if (length == decimals)
            *text++ = '.';
        *text++ = reversed[--length];
    }
    *text = '\0';
}

size_t character_count(const char *text, size_t length_bytes)
{
    size_t count = 0;
    for (size_t i = 0; i < length_bytes; i++)
        count += starts_character(text[i]);
    return count;
}
