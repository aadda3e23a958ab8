/* Parsing numbers with units, such as "4 KiB", "1.2 us" and "400 Gb/s". */
#include "error.h"
#include "models/arithmetic.h"
#include "spelling.h"

#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct unit {
    const char *symbol;
    double scale;
} unit;

#define KIB 1024.0
#define MIB (KIB * KIB)
#define GIB (MIB * KIB)
#define TIB (GIB * KIB)

/* clang-format off */
static const unit number_units[] = {{"", 1}, {"%", 0.01}, {NULL, 0}};
static const unit byte_units[] = {
    {"B", 1}, {"", 1}, {"byte", 1}, {"bytes", 1},
    {"KiB", KIB}, {"MiB", MIB}, {"GiB", GIB}, {"TiB", TIB},
    {"kB", 1e3}, {"MB", 1e6}, {"GB", 1e9}, {"TB", 1e12},
    {"K", KIB}, {"M", MIB}, {"G", GIB}, {"T", TIB}, /* as in nccl-tests */
    {"Ki", KIB}, {"Mi", MIB}, {"Gi", GIB}, {"Ti", TIB}, {NULL, 0}};
static const unit time_units[] = {
    {"us", 1e-6}, {"ns", 1e-9}, {"ms", 1e-3}, {"s", 1}, {"min", 60}, {"h", 3600},
    {"\u00b5s", 1e-6}, {"\u03bcs", 1e-6}, /* the micro sign, and the Greek letter like it */
    {"usec", 1e-6}, {"nsec", 1e-9}, {"msec", 1e-3}, {"sec", 1}, {NULL, 0}};
static const unit rate_units[] = {
    {"GB/s", 1e9}, {"Gb/s", 1e9 / 8}, {"GBps", 1e9}, {"Gbps", 1e9 / 8}, {"Gbit/s", 1e9 / 8},
    {"TB/s", 1e12}, {"Tb/s", 1e12 / 8}, {"TBps", 1e12}, {"Tbps", 1e12 / 8}, {"Tbit/s", 1e12 / 8},
    {"MB/s", 1e6}, {"Mb/s", 1e6 / 8}, {"MBps", 1e6}, {"Mbps", 1e6 / 8}, {"Mbit/s", 1e6 / 8},
    {"kB/s", 1e3}, {"kb/s", 1e3 / 8}, {"B/s", 1}, {"b/s", 1.0 / 8},
    {"GiB/s", GIB}, {"MiB/s", MIB}, {"TiB/s", TIB}, {"GT/s", 1e9 / 8},
    {"GB/sec", 1e9}, {"Gb/sec", 1e9 / 8}, {"MB/sec", 1e6}, {"Mb/sec", 1e6 / 8}, {NULL, 0}};
static const unit flop_units[] = {
    {"TFLOP/s", 1e12}, {"PFLOP/s", 1e15}, {"GFLOP/s", 1e9}, {"FLOP/s", 1},
    {"TFLOPS", 1e12}, {"PFLOPS", 1e15}, {"GFLOPS", 1e9}, {NULL, 0}};
/* clang-format on */

static const struct {
    const unit *units;
    const char *example;
} quantities[] = {
    [MODEL_QUANTITY_NUMBER] = {number_units, "0.5, 50% or 128/130"},
    [MODEL_QUANTITY_BYTES] = {byte_units, "4 KiB or 1 GB"},
    [MODEL_QUANTITY_TIME] = {time_units, "1.2 us"},
    [MODEL_QUANTITY_RATE] = {rate_units, "400 Gb/s or 50 GB/s"},
    [MODEL_QUANTITY_FLOPS] = {flop_units, "989 TFLOP/s"},
};

/* Reads a decimal number whatever the locale. Returns what follows it, or NULL if there is none. */
static const char *read_decimal(const char *text, double *value)
{
    locale_t c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!c_locale)
        return NULL;
    locale_t callers_locale = uselocale(c_locale);
    char *end;
    *value = strtod(text, &end);
    uselocale(callers_locale);
    freelocale(c_locale);
    bool is_decimal = end > text && strspn(text, "+-.0123456789eE") >= (size_t)(end - text);
    return is_decimal ? end : NULL;
}

static const char *read_number(model_quantity quantity, const char *text, double *value)
{
    const char *rest = read_decimal(skip_blanks(text), value);
    rest = rest ? skip_blanks(rest) : NULL;
    if (!rest || *rest != '/' || quantity != MODEL_QUANTITY_NUMBER)
        return rest;
    double denominator;
    rest = read_decimal(skip_blanks(rest + 1), &denominator);
    if (!rest || denominator <= 0)
        return NULL;
    *value /= denominator;
    return skip_blanks(rest);
}

/* If `text` starts with the unit `symbol`, returns what follows; otherwise NULL. Case is ignored,
 * except in the letter that tells bytes from bits, as in "GB/s" and "Gb/s". */
static const char *after_unit(const char *text, const char *symbol)
{
    for (size_t i = 0; symbol[i]; i++, text++) {
        bool case_matters = ascii_lower(symbol[i]) == 'b' && symbol[i + 1] != 'i' &&
                            symbol[i + 1] != 'y' && (i == 0 || symbol[i - 1] != 'i');
        if (case_matters ? *text != symbol[i] : ascii_lower(*text) != ascii_lower(symbol[i]))
            return NULL;
    }
    return skip_blanks(text);
}

/* The factor that makes a rate one-way, given the words after its unit; 0 for unknown words. */
static double one_way_share(const char *words)
{
    static const unit directions[] = {{"one-way", 1},       {"1-way", 1},     {"each way", 1},
                                      {"per direction", 1}, {"two-way", 0.5}, {"2-way", 0.5},
                                      {"unidirectional", 1}};
    for (size_t i = 0; i < COUNT_OF(directions); i++)
        if (same_word(words, directions[i].symbol))
            return directions[i].scale;
    return 0;
}

/* The value of a unit in bytes, seconds, bytes/s or FLOP/s; 0 if the quantity has no such unit. */
static double unit_scale(model_quantity quantity, const char *text)
{
    for (const unit *known = quantities[quantity].units; known->symbol; known++) {
        const char *rest = after_unit(text, known->symbol);
        if (rest && !*rest)
            return known->scale;
        if (rest && quantity == MODEL_QUANTITY_RATE && one_way_share(rest) > 0)
            return known->scale * one_way_share(rest);
    }
    return 0;
}

/* "gb/s" and "GBPS" are in one case throughout, so they say nothing about bits or bytes, and
 * "Gib/s" is meant as either. "gbps" is always bits. */
static bool could_be_bits_or_bytes(const char *text)
{
    return (text[0] && strchr("gmt", text[0]) && strncmp(text + 1, "b/", 2) == 0) ||
           strstr(text, "BPS") || strstr(text, "ib/");
}

/* Vendors use these words both for the sum of the directions and for each. */
static bool has_ambiguous_direction(const char *text)
{
    static const char *const words[] = {"bidi", "bi-di", "duplex", "both"};
    for (; *text; text++)
        for (size_t i = 0; i < COUNT_OF(words); i++)
            if (ascii_lower(*text) == *words[i] && after_unit(text + 1, words[i] + 1))
                return true;
    return false;
}

static bool check_rate_is_unambiguous(const char *text, const char *symbol, model_error *error)
{
    if (could_be_bits_or_bytes(symbol))
        return error_set(
            error, "\"%.80s\" could be bits or bytes: write it as in 400 Gb/s or 50 GB/s", text);
    return !has_ambiguous_direction(symbol) ||
           error_set(error,
                     "\"%.80s\" could be each direction or their sum: write it as in 450 GB/s "
                     "one-way or 900 GB/s two-way",
                     text);
}

static bool refuse_unit(model_quantity quantity, const char *text, const char *symbol,
                        model_error *error)
{
    const char *example = quantities[quantity].example;
    if (!*symbol)
        return error_set(error, "\"%.80s\" needs a unit, as in %s", text, example);
    if (strchr("0123456789,._", *symbol))
        return error_set(
            error,
            "\"%.80s\" must be one number, with a decimal point and no digit grouping, as in %s",
            text, example);
    suggestion nearest = {.text = symbol};
    for (const unit *known = quantities[quantity].units; known->symbol; known++)
        if (!strchr(symbol, 'b') == !strchr(known->symbol, 'b') || quantity != MODEL_QUANTITY_RATE)
            suggestion_offer(&nearest, known->symbol); /* never bytes for bits, or the reverse */
    error_set(error, "unknown unit \"%.40s\" in \"%.80s\" (write it as in %s)", symbol, text,
              example);
    suggestion_append(&nearest, error);
    return false;
}

static bool read_quantity(model_quantity quantity, const char *text, double *value,
                          model_error *error)
{
    double number;
    const char *symbol = read_number(quantity, text, &number);
    if (!symbol)
        return error_set(error, "\"%.80s\" is not a number such as %s", text,
                         quantities[quantity].example);
    if (quantity == MODEL_QUANTITY_RATE && !check_rate_is_unambiguous(text, symbol, error))
        return false;
    double scale = unit_scale(quantity, symbol);
    if (scale == 0)
        return refuse_unit(quantity, text, symbol, error);
    if (number < 0 || !isfinite(number * scale))
        return error_set(error, "\"%.80s\" is %s", text, number < 0 ? "negative" : "too large");
    *value = number * scale;
    return true;
}

model_status model_parse_quantity(model_quantity quantity, const char *text, double *value,
                                  model_error *error)
{
    if ((unsigned)quantity >= COUNT_OF(quantities) || !text || !value)
        return FAIL(error, MODEL_ERROR_ARGUMENT, "a quantity, a text and an output are needed");
    return read_quantity(quantity, text, value, error) ? MODEL_OK : MODEL_ERROR_ARGUMENT;
}

model_status model_parse_bytes(const char *text, int64_t *bytes, model_error *error)
{
    if (!text || !bytes)
        return FAIL(error, MODEL_ERROR_ARGUMENT, "a text and an output are needed");
    double size = 0;
    if (!read_quantity(MODEL_QUANTITY_BYTES, text, &size, error))
        return MODEL_ERROR_ARGUMENT;
    if (size < 1 || size > (double)MODEL_MAX_BYTES)
        return FAIL(error, MODEL_ERROR_ARGUMENT, "'%.80s' is not a size from 1 B to 1 PiB", text);
    /* "0.1 GiB" is rounded to whole bytes, but "1.5" is surely a mistake. */
    bool has_multiplier = strpbrk(text, "kKmMgGtTpP") != NULL;
    if (size != floor(size) && !has_multiplier)
        return FAIL(error, MODEL_ERROR_ARGUMENT, "'%.80s' is not a whole number of bytes", text);
    *bytes = llround(size);
    return MODEL_OK;
}
