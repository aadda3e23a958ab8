#include "measure/csv/csv_numbers.h"

#include "measure/support/allocate.h"
#include "measure/support/errors.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_MARKS = 8
};

/* A number as runs of digits and the marks between them: 1,234.5 has 3 runs and 2 marks. */
typedef struct numeral {
    size_t run_digits[MAX_MARKS + 1];
    char marks[MAX_MARKS]; /* '.', ',', or ' ' for any that can only separate thousands */
    size_t mark_count;
    const char *rest; /* an exponent or a unit */
} numeral;

/* The length of the mark at `text`, if a digit follows it; else 0. */
static size_t mark_bytes(const char *text)
{
    static const char *const marks[] = {".",      ",",      " ",      "'",     "_",
                                        "\u00a0", "\u202f", "\u2009", "\u2019"};
    for (size_t i = 0; *text && i < COUNT_OF(marks); i++) {
        size_t length = strlen(marks[i]);
        if (strncmp(text, marks[i], length) == 0)
            return isdigit((unsigned char)text[length]) ? length : 0;
    }
    return 0;
}

static numeral split(const char *text)
{
    numeral number = {0};
    for (;;) {
        size_t digits = strspn(text, "0123456789");
        number.run_digits[number.mark_count] = digits;
        text += digits;
        size_t length = mark_bytes(text);
        if (!length || number.mark_count == MAX_MARKS)
            break;
        number.marks[number.mark_count++] = strchr(".,", *text) ? *text : (char)' ';
        text += length;
    }
    number.rest = text;
    return number;
}

/* Whether the first `count` marks separate thousands, or lakhs as in 1,00,000. */
static bool is_grouped(const numeral *number, size_t count, const char *cell)
{
    if (count == 0)
        return true;
    for (size_t i = 1; i < count; i++)
        if (number->marks[i] != number->marks[0] || number->run_digits[i] < 2 ||
            number->run_digits[i] > 3)
            return false;
    return cell[0] != '0' && number->run_digits[0] >= 1 && number->run_digits[0] <= 3 &&
           number->run_digits[count] == 3;
}

static char other_mark(char mark)
{
    return mark == '.' ? ',' : '.';
}

/* Records a number's decimal mark, and fails if an ambiguous one was read with the other mark. */
static bool note_decimal_mark(number_style *style, char mark, const char *cell, model_error *error)
{
    if (style->assumed_mark == other_mark(mark))
        return error_set(error,
                         "'%.80s' has '%c' as its decimal mark, but an earlier number was read "
                         "with '%c'; write them all alike, without thousands separators",
                         cell, mark, style->assumed_mark);
    *(mark == '.' ? &style->has_decimal_point : &style->has_decimal_comma) = true;
    return true;
}

/* The decimal mark by which to read a number such as 1,234 or 1.234; 0 if there is no telling. */
static char likely_decimal_mark(const number_style *style, char mark)
{
    if (style->has_decimal_point != style->has_decimal_comma)
        return style->has_decimal_point ? '.' : ',';
    char usual = style->separator == ';' ? ',' : '.';
    return !style->has_decimal_point && mark == usual ? usual : '\0';
}

/* Decides whether the one mark of a number such as 1,234 is its decimal mark. */
static bool resolve_ambiguous_mark(number_style *style, const char *cell, bool is_integer,
                                   bool *has_fraction, model_error *error)
{
    const char *mark = strpbrk(cell, ".,");
    char decimal_mark = likely_decimal_mark(style, *mark);
    bool ends_in_zeros = strncmp(mark + 1, "000", 3) == 0;
    if (is_integer && (!ends_in_zeros || (!decimal_mark && *mark == style->separator))) {
        *has_fraction = false;
        return true;
    }
    if (!decimal_mark)
        return error_set(error,
                         "'%.80s' is ambiguous: '%c' may mark decimals or thousands; drop the "
                         "separator, or add a fourth decimal",
                         cell, *mark);
    style->assumed_mark = decimal_mark;
    *has_fraction = decimal_mark == *mark;
    return true;
}

/* Decides whether the number's last mark is its decimal mark. */
static bool find_fraction(number_style *style, const numeral *number, const char *cell,
                          bool is_integer, bool *has_fraction, model_error *error)
{
    size_t count = number->mark_count;
    char last = number->marks[count - 1];
    bool may_be_thousands = is_grouped(number, count, cell) && tolower(*number->rest) != 'e';
    bool may_be_fraction = last != ' ' && is_grouped(number, count - 1, cell) &&
                           (count == 1 || number->marks[0] != last);
    if (may_be_thousands && may_be_fraction)
        return resolve_ambiguous_mark(style, cell, is_integer && !*number->rest, has_fraction,
                                      error);
    if (!may_be_thousands && !may_be_fraction)
        return error_set(error, "'%.80s' has a misplaced separator", cell);
    *has_fraction = may_be_fraction;
    if (may_be_fraction)
        return note_decimal_mark(style, last, cell, error);
    return last == ' ' || note_decimal_mark(style, other_mark(last), cell, error);
}

/* Spreadsheets save 1073741824 as 1.07E+09 when the column is narrow, and as 1E+09 when it is very
 * narrow. That is also how people write 10^9, so it draws only a warning. */
static bool check_is_exact(number_style *style, const numeral *number, const char *cell,
                           model_error *error)
{
    static const char advice[] = "format the column as a number, or write sizes such as 1GiB";
    long decimals = number->mark_count ? (long)number->run_digits[number->mark_count] : 0;
    if (strncmp(number->rest, "E+", 2) != 0 || strtol(number->rest + 2, NULL, 10) <= decimals)
        return true;
    if (decimals > 0)
        return error_set(error, "'%.80s' has been rounded by a spreadsheet; %s", cell, advice);
    if (!style->has_warned_of_rounding)
        warn_user("'%.80s' is taken as exact, but a spreadsheet may have rounded it; %s", cell,
                  advice);
    style->has_warned_of_rounding = true;
    return true;
}

static void remove_separators(char *cell, const numeral *number, bool has_fraction)
{
    const char *decimal_mark = number->rest - number->run_digits[number->mark_count] - 1;
    for (const char *from = cell; from < number->rest; from++) {
        if (isdigit((unsigned char)*from))
            *cell++ = *from;
        else if (has_fraction && from == decimal_mark)
            *cell++ = '.';
    }
    memmove(cell, number->rest, strlen(number->rest) + 1);
}

bool number_make_plain(number_style *style, char *cell, bool is_integer, model_error *error)
{
    cell += *cell == '+' || *cell == '-';
    numeral number = split(cell);
    bool has_fraction = false;
    if (number.mark_count && !find_fraction(style, &number, cell, is_integer, &has_fraction, error))
        return false;
    if (is_integer && !check_is_exact(style, &number, cell, error))
        return false;
    if (number.mark_count)
        remove_separators(cell, &number, has_fraction);
    return true;
}
