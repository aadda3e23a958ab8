#include "measure/support/nccl_settings.h"

#include "measure/support/allocate.h"
#include "measure/support/errors.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* From this release, a value may have a part for each operation, an unknown word is an error, and
 * an operation with no algorithm left fails where it fell back on Ring. */
enum {
    STRICT_VERSION = 22400
};

enum {
    ALL_REDUCE = 1 << MODEL_ALL_REDUCE,
    ONE_PASS = 1 << MODEL_ALL_GATHER | 1 << MODEL_REDUCE_SCATTER,
    TUNED_OPS = ALL_REDUCE | ONE_PASS | 1 << MODEL_BROADCAST | 1 << MODEL_REDUCE
};

/* Each table of these ends with a NULL word. */
typedef struct nccl_word {
    const char *word;
    int value;
    unsigned ops; /* a bit for each model_op that it serves */
} nccl_word;

static const nccl_word algorithm_words[] = {
    {"Ring", MODEL_ALGORITHM_RING, TUNED_OPS},
    {"Tree", MODEL_ALGORITHM_TREE, ALL_REDUCE},
    {"NVLS", MODEL_ALGORITHM_NVLS, ALL_REDUCE | ONE_PASS},
    {"NVLSTree", MODEL_ALGORITHM_NVLS_TREE, ALL_REDUCE},
    {"PAT", MODEL_ALGORITHM_PAT, ONE_PASS},
    {"CollNetDirect", MODEL_ALGORITHM_SHARP, ALL_REDUCE | ONE_PASS},
    {"CollNetChain", MODEL_ALGORITHM_SHARP, ALL_REDUCE},
    {NULL, 0, 0}};

static const nccl_word protocol_words[] = {{"LL", MODEL_PROTOCOL_LL, TUNED_OPS},
                                           {"LL128", MODEL_PROTOCOL_LL128, TUNED_OPS},
                                           {"Simple", MODEL_PROTOCOL_SIMPLE, TUNED_OPS},
                                           {NULL, 0, 0}};

static const nccl_word op_words[] = {{"AllReduce", MODEL_ALL_REDUCE, 0},
                                     {"AllGather", MODEL_ALL_GATHER, 0},
                                     {"ReduceScatter", MODEL_REDUCE_SCATTER, 0},
                                     {"Broadcast", MODEL_BROADCAST, 0},
                                     {"Reduce", MODEL_REDUCE, 0},
                                     {NULL, 0, 0}};

static const nccl_word *find_word(const nccl_word *words, const char *text)
{
    while (words->word && strcasecmp(words->word, text) != 0)
        words++;
    return words->word ? words : NULL;
}

/* Reads "a,b" or "^a,b" into a bit for each row of `words` that it allows. */
static bool parse_list(char *list, const nccl_word *words, bool is_strict, unsigned *rows,
                       model_error *error)
{
    bool excludes = *list == '^';
    unsigned named = 0;
    char *rest = NULL;
    for (char *item = strtok_r(list + excludes, ",", &rest); item;
         item = strtok_r(NULL, ",", &rest)) {
        const nccl_word *found = find_word(words, item);
        if (found)
            named |= 1U << (found - words);
        else if (is_strict)
            return error_set(error, "NCCL does not know '%.40s'", item);
    }
    *rows = excludes ? ~named : named;
    return true;
}

/* Reads "ring;allreduce:tree". The last part that applies to `op` sets `rows`. */
static bool parse_parts(char *text, const nccl_word *words, model_op op, unsigned *rows,
                        model_error *error)
{
    char *rest = NULL;
    for (char *part = strtok_r(text, ";", &rest); part; part = strtok_r(NULL, ";", &rest)) {
        char *colon = strchr(part, ':');
        if (colon)
            *colon = '\0';
        const nccl_word *prefix = colon ? find_word(op_words, part) : NULL;
        if (!prefix && (colon || part != text))
            return error_set(error, "NCCL expects an operation and a colon at '%.40s'", part);
        unsigned listed = 0;
        if (!parse_list(colon ? colon + 1 : part, words, true, &listed, error))
            return false;
        if (!prefix || prefix->value == (int)op)
            *rows = listed;
    }
    return true;
}

bool nccl_allowed_choices(model_vocabulary kind, const char *text, int version, model_op op,
                          choice_set *allowed, model_error *error)
{
    const nccl_word *words = kind == MODEL_WORDS_ALGORITHM ? algorithm_words : protocol_words;
    bool is_strict = version == 0 || version >= STRICT_VERSION;
    unsigned rows = ~0U;
    if (text && *text) {
        char *copy = must_have(strdup(text));
        bool is_valid = is_strict ? parse_parts(copy, words, op, &rows, error)
                                  : parse_list(copy, words, false, &rows, error);
        free(copy);
        if (!is_valid)
            return false;
    }
    *allowed = TUNED_OPS >> op & 1 ? 0 : 1U << MODEL_ALGORITHM_AUTO;
    for (int row = 0; words[row].word; row++)
        if (rows >> row & 1 && words[row].ops >> op & 1)
            *allowed |= 1U << words[row].value;
    if (!*allowed && !is_strict && kind == MODEL_WORDS_ALGORITHM)
        *allowed = 1U << MODEL_ALGORITHM_RING;
    return true;
}

int only_choice(choice_set choices)
{
    return __builtin_popcount(choices) == 1 ? __builtin_ctz(choices) : 0;
}

/* The value is an optional ^, an optional =, and a list of name[:port[:rail:plane]]. Without the =,
 * a name is a prefix. */
bool nccl_hca_allows(const char *text, const char *device, int port)
{
    const char *item = text ? text : "";
    bool excludes = *item == '^';
    bool is_exact = item[excludes] == '=';
    bool has_names = false;
    for (item += excludes + is_exact; *item; item += strcspn(item, ","), item += *item == ',') {
        size_t length = strcspn(item, ":,");
        if (length == 0)
            continue;
        has_names = true;
        const char *port_text = item + length + (item[length] == ':');
        char *end = NULL;
        long named_port = strtol(port_text, &end, 10);
        if (strncmp(item, device, length) == 0 && !(is_exact && device[length]) &&
            (end == port_text || named_port == port))
            return !excludes;
    }
    return has_names ? excludes : !excludes;
}
