#include "words.h"

#include "error.h"
#include "models/arithmetic.h"
#include "models/training/schedules.h"
#include "spelling.h"

enum {
    MAX_WORDS = 64 /* in one vocabulary */
};

const char *const op_words[] = {
    "all_reduce", "all_gather", "reduce_scatter", "alltoall", "broadcast", "reduce",
    "gather",     "scatter",    "sendrecv",       "p2p",      NULL};
const char *const algorithm_words[] = {
    "auto", "ring",  "tree",  "nvls",    "nvls_tree", "direct", "hierarchical", "halving_doubling",
    "pat",  "sharp", "torus", "fan_out", NULL};
const char *const protocol_words[] = {"auto", "ll", "ll128", "simple", NULL};
const char *const evidence_words[] = {"specification", "extrapolated", "measured", NULL};
const char *const standing_words[] = {"given",   "published", "derived", "fitted",
                                      "assumed", "tuned",     NULL};
const char *const part_words[] = {"system", "link", "accelerator", "library", NULL};
static const char *const datatype_words[] = {"bf16", "fp16",  "fp32",  "fp64", "fp8",
                                             "int8", "int32", "int64", NULL};
static const char *const launch_words[] = {"eager", "graph", NULL};
static const char *const workload_words[] = {"training", NULL};
static const char *const precision_words[] = {"bf16", "fp16", "fp8", NULL};
static const char *const attention_words[] = {"flash", "plain", NULL};
static const char *const toggle_words[] = {"auto", "off", "on", NULL};
static const char *const zero_words[] = {"auto", "0", "1", "3", NULL};
static const char *const recompute_words[] = {"auto", "none", "selective", "full", NULL};
static const char *const cp_exchange_words[] = {"auto", "ring", "alltoall", NULL};
static const char *const dispatch_words[] = {"auto", "alltoall", "fan_out", NULL};
static const char *const dimension_words[] = {"tp", "cp", "ep", "dp", "pp", NULL};

static const char *schedule_word(int value)
{
    const pipeline_schedule *row = schedule_row((model_schedule)value);
    return row ? row->word : NULL;
}

static const struct {
    const char *what;
    const char *const *words;
    const char *(*word_of)(int value); /* in place of `words`, for an enum with a table of rows */
} vocabularies[] = {
    [MODEL_WORDS_OP] = {"operation", op_words},
    [MODEL_WORDS_ALGORITHM] = {"algorithm", algorithm_words},
    [MODEL_WORDS_PROTOCOL] = {"protocol", protocol_words},
    [MODEL_WORDS_DATATYPE] = {"data type", datatype_words},
    [MODEL_WORDS_LAUNCH] = {"launch", launch_words},
    [MODEL_WORDS_EVIDENCE] = {"evidence", evidence_words},
    [MODEL_WORDS_STANDING] = {"standing", standing_words},
    [MODEL_WORDS_PART] = {"part", part_words},
    [MODEL_WORDS_WORKLOAD] = {"workload", workload_words},
    [MODEL_WORDS_PRECISION] = {"precision", precision_words},
    [MODEL_WORDS_ATTENTION] = {"kind of attention", attention_words},
    [MODEL_WORDS_TOGGLE] = {"setting", toggle_words},
    [MODEL_WORDS_ZERO] = {"ZeRO stage", zero_words},
    [MODEL_WORDS_RECOMPUTE] = {"recomputation", recompute_words},
    [MODEL_WORDS_CP_EXCHANGE] = {"exchange", cp_exchange_words},
    [MODEL_WORDS_DISPATCH] = {"dispatch", dispatch_words},
    [MODEL_WORDS_SCHEDULE] = {"schedule", .word_of = schedule_word},
    [MODEL_WORDS_DIMENSION] = {"dimension", dimension_words},
};

/* What NCCL, MPI and PyTorch call the same things. */
static const struct {
    const char *word;
    model_vocabulary vocabulary;
    int value;
} synonyms[] = {
    {"all2all", MODEL_WORDS_OP, MODEL_ALLTOALL},
    {"bcast", MODEL_WORDS_OP, MODEL_BROADCAST},
    {"collnet", MODEL_WORDS_ALGORITHM, MODEL_ALGORITHM_SHARP},
    {"collnet_direct", MODEL_WORDS_ALGORITHM, MODEL_ALGORITHM_SHARP},
    {"collnet_chain", MODEL_WORDS_ALGORITHM, MODEL_ALGORITHM_SHARP},
    {"bfloat16", MODEL_WORDS_DATATYPE, MODEL_DATATYPE_BF16},
    {"half", MODEL_WORDS_DATATYPE, MODEL_DATATYPE_FP16},
    {"float16", MODEL_WORDS_DATATYPE, MODEL_DATATYPE_FP16},
    {"float", MODEL_WORDS_DATATYPE, MODEL_DATATYPE_FP32},
    {"float32", MODEL_WORDS_DATATYPE, MODEL_DATATYPE_FP32},
    {"double", MODEL_WORDS_DATATYPE, MODEL_DATATYPE_FP64},
    {"float64", MODEL_WORDS_DATATYPE, MODEL_DATATYPE_FP64},
    {"f8e4m3", MODEL_WORDS_DATATYPE, MODEL_DATATYPE_FP8},
    {"f8e5m2", MODEL_WORDS_DATATYPE, MODEL_DATATYPE_FP8},
    {"bfloat16", MODEL_WORDS_PRECISION, MODEL_PRECISION_BF16},
    {"float16", MODEL_WORDS_PRECISION, MODEL_PRECISION_FP16},
    {"true", MODEL_WORDS_TOGGLE, MODEL_TOGGLE_ON},
    {"yes", MODEL_WORDS_TOGGLE, MODEL_TOGGLE_ON},
    {"1", MODEL_WORDS_TOGGLE, MODEL_TOGGLE_ON},
    {"false", MODEL_WORDS_TOGGLE, MODEL_TOGGLE_OFF},
    {"no", MODEL_WORDS_TOGGLE, MODEL_TOGGLE_OFF},
    {"0", MODEL_WORDS_TOGGLE, MODEL_TOGGLE_OFF},
    {"fsdp", MODEL_WORDS_ZERO, MODEL_ZERO_FULL},
    {"p2p", MODEL_WORDS_CP_EXCHANGE, MODEL_CP_EXCHANGE_RING},
    {"a2a", MODEL_WORDS_CP_EXCHANGE, MODEL_CP_EXCHANGE_ALLTOALL},
    {"ulysses", MODEL_WORDS_CP_EXCHANGE, MODEL_CP_EXCHANGE_ALLTOALL},
    {"deepep", MODEL_WORDS_DISPATCH, MODEL_DISPATCH_FAN_OUT},
};

const char *model_word(model_vocabulary vocabulary, int value)
{
    if ((unsigned)vocabulary >= COUNT_OF(vocabularies) || value < 0)
        return NULL;
    if (vocabularies[vocabulary].word_of)
        return vocabularies[vocabulary].word_of(value);
    const char *const *word = vocabularies[vocabulary].words;
    for (; *word && value > 0; value--)
        word++;
    return *word;
}

model_status model_parse_word(model_vocabulary vocabulary, const char *text, int *value,
                              model_error *error)
{
    if ((unsigned)vocabulary >= COUNT_OF(vocabularies) || !text || !value)
        return FAIL(error, MODEL_ERROR_ARGUMENT, "a vocabulary, a text and an output are needed");
    for (size_t i = 0; i < COUNT_OF(synonyms); i++) {
        if (synonyms[i].vocabulary == vocabulary && same_word(synonyms[i].word, text)) {
            *value = synonyms[i].value;
            return MODEL_OK;
        }
    }
    const char *words[MAX_WORDS + 1] = {NULL};
    for (int i = 0; i < MAX_WORDS && model_word(vocabulary, i); i++)
        words[i] = model_word(vocabulary, i);
    int found = find_word(text, words, vocabularies[vocabulary].what, error);
    if (found < 0)
        return MODEL_ERROR_ARGUMENT;
    *value = found;
    return MODEL_OK;
}
