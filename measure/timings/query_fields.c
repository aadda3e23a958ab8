#include "measure/timings/query_fields.h"

#include "measure/support/allocate.h"
#include "measure/support/errors.h"
#include "measure/support/words.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FIELD(member, flag, placeholder, kind, help)                                               \
    {                                                                                              \
#member, flag, placeholder, help, offsetof(model_query, member), kind, 0                   \
    }
#define WORD(member, vocabulary, help)                                                             \
    {                                                                                              \
#member, #member, "WORD", help, offsetof(model_query, member), FIELD_WORD, vocabulary      \
    }

const query_field query_fields[] = {
    [QUERY_FIELD_OP] =
        WORD(op, MODEL_WORDS_OP, "all_reduce, all_gather, reduce_scatter, alltoall, p2p, ..."),
    [QUERY_FIELD_RANKS] = FIELD(ranks, "ranks", "N", FIELD_COUNT, "accelerators in the group"),
    [QUERY_FIELD_BYTES] = FIELD(bytes, "bytes", "SIZE", FIELD_BYTES,
                                "the whole buffer: 1G and 1GiB are 2^30, 1GB 10^9"),
    [QUERY_FIELD_NODES] = FIELD(nodes, "nodes", "N", FIELD_COUNT,
                                "hosts or torus slices to spread over (the fewest)"),
    [QUERY_FIELD_ALGORITHM] = WORD(algorithm, MODEL_WORDS_ALGORITHM,
                                   "force ring, tree, nvls, nvls_tree, ... (the cheapest)"),
    WORD(protocol, MODEL_WORDS_PROTOCOL, "force ll, ll128 or simple (the cheapest)"),
    WORD(datatype, MODEL_WORDS_DATATYPE, "bf16 (the default), fp16, fp32, fp8, ..."),
    WORD(launch, MODEL_WORDS_LAUNCH, "eager (the default) or graph"),
    FIELD(max_channels, "max-channels", "N", FIELD_COUNT, "cap the library's channels"),
    FIELD(ranks_per_domain, "ranks-per-domain", "N", FIELD_COUNT,
          "most ranks in one scale-up domain (as many as fit)"),
    FIELD(stride, "stride", "N", FIELD_COUNT, "accelerators from one rank to the next (1)"),
    FIELD(siblings, "siblings", "N", FIELD_COUNT, "groups like this that run at once (the stride)"),
    [QUERY_FIELD_SOURCE] =
        FIELD(source, "source", "RANK", FIELD_INDEX, "the sender of a p2p (the first rank)"),
    [QUERY_FIELD_DESTINATION] = FIELD(destination, "destination", "RANK", FIELD_INDEX,
                                      "its receiver (the last); give both or neither"),
    FIELD(slice, "slice", "XxYxZ", FIELD_SLICE, "the shape of a torus slice (the most compact)"),
    FIELD(axes, "axes", "AXES", FIELD_AXES, "the slice's axes that the group spans, such as xy"),
    FIELD(twisted, "twisted", "", FIELD_SWITCH, "the slice is a twisted torus"),
    FIELD(skew, "skew", "RATIO", FIELD_RATIO, "alltoall: the busiest rank over the mean (1)"),
    FIELD(copies_per_token, "copies-per-token", "N", FIELD_COUNT, "fan_out: the router's top-k"),
    FIELD(domains_per_token, "domains-per-token", "N", FIELD_COUNT,
          "fan_out: most domains that a token goes to"),
};

static const char axis_letters[] = "xyz";

static bool parse_slice(const char *text, int slice[MODEL_MAX_AXES], model_error *error)
{
    const char *rest = text;
    for (int axis = 0; axis < MODEL_MAX_AXES; axis++) {
        char *end = NULL;
        long chips = strtol(rest, &end, 10);
        if (chips < 1 || chips > MODEL_MAX_RANKS)
            break;
        slice[axis] = (int)chips;
        rest = end + strspn(end, " ");
        if (!*rest)
            return true;
        if (strncmp(rest, "\u00d7", 2) == 0)
            rest += 2;
        else if (strchr("xX*,", *rest))
            rest++;
    }
    return error_set(error, "'%.80s' is not a shape such as 4x4x8 or 16x16", text);
}

static bool parse_axes(const char *text, unsigned *axes, model_error *error)
{
    *axes = 0;
    for (const char *c = text; *c; c++) {
        const char *letter = strchr(axis_letters, tolower((unsigned char)*c));
        if (letter) {
            *axes |= 1U << (letter - axis_letters);
        } else if (!strchr(", ", *c)) {
            *axes = 0;
            break;
        }
    }
    return *axes || error_set(error, "'%.80s' is not a set of axes such as x or xz", text);
}

static bool parse_switch(const char *text, bool *value, model_error *error)
{
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on", "0", "1"};
    int index = 0;
    if (!parse_choice("value", text, words, COUNT_OF(words), &index, error))
        return false;
    *value = index % 2;
    return true;
}

bool query_field_parse(const query_field *field, const char *text, model_query *query,
                       model_error *error)
{
    void *target = (char *)query + field->offset;
    switch (field->kind) {
    case FIELD_WORD:
        return model_parse_word(field->vocabulary, text, target, error) == MODEL_OK;
    case FIELD_COUNT:
        return parse_integer(text, 1, MODEL_MAX_RANKS, target, error);
    case FIELD_INDEX:
        return parse_integer(text, 0, MODEL_MAX_RANKS - 1, target, error);
    case FIELD_BYTES:
        return parse_bytes(text, target, error);
    case FIELD_RATIO:
        return parse_positive(text, target, error);
    case FIELD_SLICE:
        return parse_slice(text, target, error);
    case FIELD_AXES:
        return parse_axes(text, target, error);
    case FIELD_SWITCH:
        return parse_switch(text, target, error);
    }
    return false;
}

static void format_slice(const int slice[MODEL_MAX_AXES], char *text)
{
    size_t used = 0;
    for (int axis = 0; axis < MODEL_MAX_AXES && slice[axis]; axis++)
        used += (size_t)snprintf(text + used, QUERY_FIELD_TEXT_BYTES - used, "%s%d",
                                 axis ? "x" : "", slice[axis]);
}

static void format_axes(unsigned axes, char *text)
{
    for (int axis = 0; axis < MODEL_MAX_AXES; axis++)
        if (axes & (1U << axis))
            *text++ = axis_letters[axis];
    *text = '\0';
}

const char *query_field_format(const query_field *field, const model_query *query,
                               char text[QUERY_FIELD_TEXT_BYTES])
{
    const void *source = (const char *)query + field->offset;
    const int *integer = source;
    text[0] = '\0';
    switch (field->kind) {
    case FIELD_WORD:
        if (*integer || field->vocabulary == MODEL_WORDS_OP)
            return model_word(field->vocabulary, *integer);
        break;
    case FIELD_COUNT:
    case FIELD_INDEX:
        if (*integer || (field->kind == FIELD_INDEX && (query->source || query->destination)))
            format_fixed((uint64_t)*integer, 0, text);
        break;
    case FIELD_BYTES:
        format_fixed(*(const uint64_t *)source, 0, text);
        break;
    case FIELD_RATIO:
        if (*(const double *)source != 0)
            snprintf(text, QUERY_FIELD_TEXT_BYTES, "%.10g", *(const double *)source);
        break;
    case FIELD_SLICE:
        format_slice(source, text);
        break;
    case FIELD_AXES:
        format_axes(*(const unsigned *)source, text);
        break;
    case FIELD_SWITCH:
        return *(const bool *)source ? "true" : "";
    }
    return text;
}
