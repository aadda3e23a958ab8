/* Small helpers that compile to an instruction or two, unlike fmin() and fmax(). */
#ifndef MODELS_ARITHMETIC_H
#define MODELS_ARITHMETIC_H

#include <stdbool.h>
#include <stdint.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Marks a function that few queries need, which keeps it out of the inlined path of the rest.
 * With only `noinline`, GCC may call it from AVX code without the vzeroupper that saves a stall. */
#if __has_attribute(noipa)
#define RARE __attribute__((noipa))
#else
#define RARE __attribute__((noinline))
#endif

static inline double min(double a, double b)
{
    return a < b ? a : b;
}

static inline double max(double a, double b)
{
    return a > b ? a : b;
}

static inline int min_int(int a, int b)
{
    return a < b ? a : b;
}

static inline int max_int(int a, int b)
{
    return a > b ? a : b;
}

/* For positive operands. */
static inline int divide_up(int dividend, int divisor)
{
    return (int)((unsigned)(dividend + divisor - 1) / (unsigned)divisor);
}

static inline int64_t gcd(int64_t a, int64_t b)
{
    while (b) {
        int64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

static inline bool one_divides_other(int64_t a, int64_t b)
{
    return (a < b ? b % a : a % b) == 0;
}

static inline bool has_bit(unsigned bits, unsigned position)
{
    return bits >> position & 1U;
}

static inline int lowest_bit(unsigned bits)
{
    return __builtin_ctz(bits);
}

static inline int log2_up(int count)
{
    return count <= 1 ? 0 : 32 - __builtin_clz((unsigned)count - 1);
}

/* For a positive count. */
static inline int log2_down(int64_t count)
{
    return 63 ^ __builtin_clzll((uint64_t)count);
}

/* floor(log2(a / b)) for positive numbers, with no division: a double's exponent is above its 52
 * bits of fraction. */
static inline int log2_of_ratio(double a, double b)
{
    union {
        double value;
        int64_t bits;
    } top = {a}, bottom = {b};
    return (int)((top.bits - bottom.bits) >> 52);
}

/* The time for a byte at a rate, where a rate of 0 means no limit. */
static inline double s_per_byte_at(double rate_bytes_per_s)
{
    return rate_bytes_per_s > 0 ? 1 / rate_bytes_per_s : 0;
}

#endif
