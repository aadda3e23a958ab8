#include "question.h"

#include "measure/support/errors.h"
#include "measure/support/words.h"
#include "measure/timings/field_text.h"
#include "members.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    SWEEP_MIN_BYTES = 8,
    SWEEP_MAX_TOKENS = 16384,
    MAX_STEP_FACTOR = 1 << 12 /* the size after MODEL_MAX_BYTES still fits in 64 bits */
};
static const int64_t sweep_max_bytes = INT64_C(8) << 30;

/* Whether the comma before `digits` looks like that of 1,024 or 16,384, and not that of 64,128. */
static bool may_be_thousands(int before, const char *digits)
{
    if (strlen(digits) != 3 || strspn(digits, "0123456789") != 3 || before > 999)
        return false;
    return digits[0] == '0' || (before * 1000 + strtol(digits, NULL, 10)) % 1024 == 0;
}

/* Reads --ranks 8, or a list such as --ranks 8,16,32. */
static bool read_group_sizes(question *self, const char *text, model_error *error)
{
    for (const char *next = text; next; self->group_count++) {
        char item[FIELD_TEXT_BYTES];
        int length = (int)strcspn(next, ",");
        snprintf(item, sizeof item, "%.*s", length, next);
        if (length >= FIELD_TEXT_BYTES)
            return error_set(error, "'%s...' is too long for a count", item);
        if (next > text && may_be_thousands(self->query.ranks, item))
            return error_set(
                error,
                "'%.80s' may be one count or two; leave out the comma, or put a space after it",
                text);
        if (self->group_count == MAX_GROUPS)
            return error_set(error, "a list has at most %d counts; use --batch for more",
                             MAX_GROUPS);
        if (!field_parse(&query_fields[QUERY_FIELD_RANKS], item, &self->query, error))
            return false;
        self->group_sizes[self->group_count] = self->query.ranks;
        next = next[length] ? next + length + 1 : NULL;
    }
    self->query.ranks = self->group_sizes[0];
    return true;
}

static bool add_kernel(question *self, const char *word, int length, model_error *error)
{
    char item[FIELD_TEXT_BYTES];
    snprintf(item, sizeof item, "%.*s", length, word);
    if (!field_parse(&query_fields[QUERY_FIELD_KERNEL], item, &self->query, error))
        return error_prefix(error, "--kernel: ");
    for (size_t i = 0; i < self->kernel_count; i++)
        if (self->kernels[i] == self->query.kernel)
            return error_set(error, "--kernel: %s is given twice", item);
    self->kernels[self->kernel_count++] = self->query.kernel;
    return true;
}

/* Reads each --kernel, which may be a list such as pull,push. */
static bool read_kernels(question *self, const option_values *lists, model_error *error)
{
    for (size_t i = 0; i < lists->count; i++) {
        for (const char *next = lists->items[i]; next;) {
            int length = (int)strcspn(next, ",");
            if (!add_kernel(self, next, length, error))
                return false;
            next = next[length] ? next + length + 1 : NULL;
        }
    }
    self->kernel_count += self->kernel_count == 0; /* the library */
    return true;
}

/* If the flag that could not be read holds a list, adds a hint about --batch. Returns false. */
static bool mention_batch(const field_flags *flags, model_error *error)
{
    model_query unused = MODEL_QUERY_INIT;
    model_error ignored;
    for (size_t i = 0; i < QUERY_FIELD_COUNT; i++)
        if (flags->texts[i] && !field_parse(&query_fields[i], flags->texts[i], &unused, &ignored))
            return strchr(flags->texts[i], ',') &&
                   error_append(
                       error,
                       "; only --ranks and --kernel take a list, so use --batch for several");
    return false;
}

static bool read_fields(question *self, const predict_flags *flags, model_error *error)
{
    field_flags others = flags->query;
    others.texts[QUERY_FIELD_RANKS] = NULL;
    if (!read_group_sizes(self, flags->query.texts[QUERY_FIELD_RANKS], error))
        return error_prefix(error, "--ranks: ");
    if (!field_flags_read(&others, &self->query, error))
        return mention_batch(&others, error);
    if (!flags->query.texts[QUERY_FIELD_OP])
        return error_set(error, "--op is required, such as --op all_reduce");
    bool has_source = flags->query.texts[QUERY_FIELD_SOURCE] != NULL;
    if (has_source != (flags->query.texts[QUERY_FIELD_DESTINATION] != NULL))
        return error_set(error, "--source and --destination go together");
    if (has_source && self->query.source == self->query.destination)
        return error_set(error, "--source and --destination are the same rank");
    return true;
}

static bool agree_on_ranks(question *self, const char *flag, int ranks, model_error *error)
{
    if (self->query.ranks && self->query.ranks != ranks)
        return error_set(error, "%s has %d ranks, but the group has %d", flag, ranks,
                         self->query.ranks);
    self->query.ranks = ranks;
    return true;
}

static bool read_mesh(question *self, const predict_flags *flags, model_error *error)
{
    if (!flags->mesh || !flags->dimension)
        return error_set(error,
                         "--mesh and --dimension go together: --mesh dp=4,tp=8 --dimension dp");
    if (self->query.ranks || self->query.stride || flags->rank_list)
        return error_set(error,
                         "--mesh gives the group, so leave out --ranks, --stride and --rank-list");
    return mesh_parse(flags->mesh, flags->dimension, &self->query, error);
}

static bool read_members(question *self, const predict_flags *flags, model_error *error)
{
    if (self->group_count > 1 && (flags->rank_list || flags->traffic || flags->report))
        return error_set(error, "--rank-list, --traffic and --report take one count of --ranks");
    if ((flags->mesh || flags->dimension) && !read_mesh(self, flags, error))
        return false;
    int ranks = 0;
    if (flags->rank_list) {
        if (!rank_list_parse(flags->rank_list, &self->accelerators, &ranks, error))
            return error_prefix(error, "--rank-list: ");
        if (!agree_on_ranks(self, "--rank-list", ranks, error))
            return false;
    }
    if (flags->traffic && (!traffic_matrix_read(flags->traffic, &self->traffic, &ranks, error) ||
                           !agree_on_ranks(self, "--traffic", ranks, error)))
        return false;
    if (!self->query.ranks && self->query.op == MODEL_P2P)
        self->query.ranks = 2;
    if (!self->group_count)
        self->group_sizes[self->group_count++] = self->query.ranks;
    return self->query.ranks > 0 || error_set(error, "--ranks is required, such as --ranks 8");
}

static bool read_sweep(question *self, const predict_flags *flags, model_error *error)
{
    if (flags->min_bytes && !parse_bytes(flags->min_bytes, &self->min_bytes, error))
        return error_prefix(error, "--min-bytes: ");
    if (flags->max_bytes && !parse_bytes(flags->max_bytes, &self->max_bytes, error))
        return error_prefix(error, "--max-bytes: ");
    if (flags->step_factor &&
        !parse_integer(flags->step_factor, 2, MAX_STEP_FACTOR, &self->step_factor, error))
        return error_prefix(error, "--step-factor: ");
    return self->min_bytes <= self->max_bytes ||
           error_set(error, "--min-bytes (8 by default) is above --max-bytes (8GiB by default)");
}

static bool read_sizes(question *self, const predict_flags *flags, model_error *error)
{
    model_query one_token = self->query;
    one_token.tokens = 1;
    int64_t token_bytes = model_query_bytes(&one_token);
    if (routes_tokens(self->query.op) ? !token_bytes : self->query.tokens)
        return true; /* the library will say what is missing, or out of place */
    if (self->query.tokens && self->query.bytes)
        return error_set(error, "--tokens and --bytes both give the size; leave one out");
    if (self->query.tokens && !(self->query.bytes = model_query_bytes(&self->query)))
        return error_set(error, "--tokens: that many make more than 2^50 bytes");
    if (token_bytes) {
        self->min_bytes = token_bytes;
        self->max_bytes = (int64_t)fmin((double)token_bytes * SWEEP_MAX_TOKENS, MODEL_MAX_BYTES);
    }
    const char *flag =
        token_bytes && (self->query.tokens || !self->query.bytes) ? "--tokens" : "--bytes";
    if (!self->query.bytes && flags->explain)
        return error_set(error, "--explain needs one size; give %s", flag);
    if (!self->query.bytes)
        return read_sweep(self, flags, error);
    if (flags->min_bytes || flags->max_bytes || flags->step_factor)
        return error_set(error, "%s asks for one size; leave it out for a sweep", flag);
    self->min_bytes = self->max_bytes = self->query.bytes;
    return true;
}

bool question_from_flags(question *self, const predict_flags *flags, model_error *error)
{
    *self = (question){.query = MODEL_QUERY_INIT,
                       .min_bytes = SWEEP_MIN_BYTES,
                       .max_bytes = sweep_max_bytes,
                       .step_factor = 2};
    if (flags->systems.names.count == 0)
        return error_set(error, "--system is required; `flitwise list` names the stock ones");
    return read_fields(self, flags, error) && read_kernels(self, &flags->kernels, error) &&
           read_members(self, flags, error) && read_sizes(self, flags, error);
}

void question_clear(question *self)
{
    free(self->accelerators);
    free(self->traffic);
}
