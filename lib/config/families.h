/* What each Hugging Face model_type implies about a model, though its config.json does not say. */
#ifndef LIB_CONFIG_FAMILIES_H
#define LIB_CONFIG_FAMILIES_H

enum {
    PLAIN_MLP = 1 << 0, /* two matrices and no gate */
    BIASES = 1 << 1,
    DROPOUT = 1 << 2,
    TIED = 1 << 3,
    QK_NORM = 1 << 4,
    LEARNED_POSITIONS = 1 << 5,
    FOURFOLD_MLP = 1 << 6, /* the MLP's width defaults to 4 x hidden_size */
    MULTI_QUERY = 1 << 7,
    EXPERTS = 1 << 8,
    NARROW_EXPERTS = 1 << 9,     /* an expert's width is moe_intermediate_size */
    SHARED_EXPERT = 1 << 10,     /* one shared expert, as wide as a routed one */
    LATENT = 1 << 11,            /* multi-head latent attention (MLA) */
    WINDOW_ON_REQUEST = 1 << 12, /* sliding_window applies only with use_sliding_window */
    PARALLEL_BLOCKS = 1 << 13,   /* attention and the MLP read the same input */
    OUTPUT_GATE = 1 << 14,       /* full attention's output is gated */
    SINKS = 1 << 15,
    MXFP4 = 1 << 16 /* it is published with its experts in MXFP4 */
};

typedef struct family {
    const char *model_types; /* with spaces between them */
    unsigned traits;         /* the flags above */
    int head_width;          /* the default head_dim; 0 means hidden_size / heads */
    int global_every;        /* every nth layer has full attention, not a window; 0 if none has */
    const char *defaults;    /* transformers' values for absent keys: "key=value key=value" */
} family;

/* Returns NULL if the type is not known. */
const family *family_find(const char *model_type);

#endif
