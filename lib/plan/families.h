/* What each model_type implies, and its config.json does not state. */
#ifndef LIB_PLAN_FAMILIES_H
#define LIB_PLAN_FAMILIES_H

enum {
    PLAIN_MLP = 1 << 0, /* two matrices and no gate */
    BIASES = 1 << 1,
    DROPOUT = 1 << 2,
    TIED = 1 << 3,
    QK_NORM = 1 << 4,
    LEARNED_POSITIONS = 1 << 5,
    FOURFOLD_MLP = 1 << 6, /* its width may be left out */
    MULTI_QUERY = 1 << 7,
    EXPERTS = 1 << 8,
    NARROW_EXPERTS = 1 << 9, /* their width has a key of its own */
    SHARED_EXPERT = 1 << 10, /* there is one, as wide as the others */
    LATENT = 1 << 11,
    WINDOW_ON_REQUEST = 1 << 12, /* sliding_window needs use_sliding_window */
    PARALLEL_BLOCKS = 1 << 13    /* attention and the MLP read the same input */
};

typedef struct family {
    const char *model_types; /* with spaces between them */
    unsigned traits;
    int head_width;       /* 0: hidden_size over the heads */
    int global_every;     /* of layers with a window, each so many attends to all; 0 if none does */
    const char *defaults; /* what transformers takes for absent keys, as "key=value key=value" */
} family;

/* NULL if the type is not known. */
const family *family_find(const char *model_type);

#endif
