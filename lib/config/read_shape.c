/* From the keys of a config.json to a transformer's shape. */
#include "config.h"

#include "models/arithmetic.h"
#include "spelling.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Limits on a config's sizes. Together they keep the number of parameters within an int64_t. */
enum {
    MAX_WIDTH = 1 << 18,
    MAX_HEADS = 1 << 12,
    MAX_EXPERTS = 1 << 14,
    MAX_TOKENS = 1 << 26
};

/* The synonyms that model families use for a key, with the usual one first. */
static const char LAYERS[] = "num_hidden_layers n_layer n_layers num_layers";
static const char HIDDEN[] = "hidden_size n_embd n_embed d_model";
static const char HEADS[] = "num_attention_heads n_head n_heads";
static const char KV_HEADS[] = "num_key_value_heads num_kv_heads n_head_kv attn_config.kv_n_heads";
static const char HEAD_WIDTH[] = "head_dim kv_channels";
static const char MLP_WIDTH[] =
    "intermediate_size n_inner ffn_dim ffn_hidden_size ffn_config.ffn_hidden_size";
static const char EXPERT_COUNT[] =
    "num_local_experts n_routed_experts num_experts moe_num_experts ffn_config.moe_num_experts";
static const char TOP_K[] = "num_experts_per_tok experts_per_token moe_k ffn_config.moe_top_k";
static const char DENSE_COUNT[] = "first_k_dense_replace moe_layer_start_index num_dense_layers";
static const char SHARED_COUNT[] = "n_shared_experts num_shared_experts moe_num_shared_experts";
static const char SHARED_WIDTH[] = "shared_expert_intermediate_size shared_intermediate_size";

static bool has(const config *file, unsigned trait)
{
    return file->family.traits & trait;
}

/* A `fallback` of 0 makes the key required. */
static int size_or(config *file, const char *keys, int maximum, int fallback)
{
    return config_value(file, keys) || !fallback ? config_size(file, keys, maximum) : fallback;
}

/* Some families write -1 for a limit that they do not have. */
static bool sets_limit(config *file, const char *key)
{
    return strcmp(config_text(file, key, "-1"), "-1") != 0;
}

/* A multimodal config may give this key outside its text_config. */
static bool read_tied(config *file)
{
    const char *scope = file->scope;
    file->scope = "";
    bool outer = config_flag(file, "tie_word_embeddings", has(file, TIED));
    file->scope = scope;
    return config_flag(file, "tie_word_embeddings", outer);
}

static bool read_dropout(config *file)
{
    static const char *const keys[] = {"attention_dropout", "hidden_dropout", "residual_dropout",
                                       "attn_pdrop",        "resid_pdrop",    "dropout"};
    double rate = -1;
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        rate = max(rate, config_number(file, keys[i], -1));
    return rate < 0 ? has(file, DROPOUT) : rate > 0;
}

/* MPT says whether its MLP is gated by naming the MLP's class. */
static bool read_gated(config *file)
{
    static const char key[] = "ffn_config.ffn_type";
    const char *type = config_text(file, key, "");
    if (*type && !is_among(type, "mptmlp te_ln_mlp mptglu"))
        config_refuse(file, key, "is \"%.60s\", which Flitwise does not model", type);
    return is_among(type, "mptglu") || !has(file, PLAIN_MLP);
}

static void read_basics(config *file, architecture *model)
{
    model->layers = config_size(file, LAYERS, MAX_LAYERS);
    model->hidden = config_size(file, HIDDEN, MAX_WIDTH);
    model->vocabulary = config_size(file, "vocab_size", MAX_TOKENS);
    if (has(file, LEARNED_POSITIONS))
        model->learned_positions =
            config_size(file, "max_position_embeddings n_positions", MAX_TOKENS);
    model->tied = read_tied(file);
    model->gated = read_gated(file);
    model->biases = config_flag(file, "mlp_bias use_bias enable_bias bias", has(file, BIASES));
    model->dropout = read_dropout(file);
    model->mxfp4 = has(file, MXFP4);
    if (config_flag(file, "parallel_attn use_parallel_residual", has(file, PARALLEL_BLOCKS)))
        error_set(config_note(file), "parallel blocks: attention and the MLP are costed one "
                                     "after the other, each with its own TP traffic");
    if (size_or(file, "word_embed_proj_dim", MAX_WIDTH, model->hidden) != model->hidden)
        error_set(config_note(file),
                  "word_embed_proj_dim: the embedding is counted as if it were hidden_size wide");
}

static int read_kv_heads(config *file, architecture *model)
{
    int heads = model->heads;
    bool is_multi_query =
        config_flag(file, "multi_query", has(file, MULTI_QUERY)) ||
        is_among(config_text(file, "attn_config.attn_type", ""), "multiquery_attention");
    if (!config_flag(file, "new_decoder_architecture", false) && is_multi_query) {
        config_find(file, "num_key_value_heads"); /* mark as read: multi_query overrides them */
        config_find(file, "num_kv_heads");
        return 1;
    }
    if (!config_find(file, KV_HEADS) && model->gated)
        error_set(config_note(file),
                  "num_key_value_heads is missing: each of the %d heads is given its own keys",
                  heads);
    int kv_heads = size_or(file, KV_HEADS, MAX_HEADS, heads);
    if (heads % kv_heads)
        config_refuse(file, KV_HEADS, "is %d, which does not divide the %d heads", kv_heads, heads);
    return kv_heads;
}

static void read_latent_attention(config *file, architecture *model)
{
    model->kv_rank = config_size(file, "kv_lora_rank", MAX_WIDTH);
    if (!config_find(file, "q_lora_rank"))
        config_missing(file, "q_lora_rank");
    model->query_rank = config_count(file, "q_lora_rank", MAX_WIDTH, 0);
    model->rotary_width = config_size(file, "qk_rope_head_dim", MAX_HEADS);
    model->key_width = config_size(file, "qk_nope_head_dim", MAX_HEADS) + model->rotary_width;
    model->value_width = config_size(file, "v_head_dim", MAX_HEADS);
    model->kv_heads = model->heads;
    /* These keys follow from those above, so they are only marked as read. */
    config_find(file, KV_HEADS);
    config_find(file, "head_dim");
    config_find(file, "qk_head_dim");
}

static void read_attention(config *file, architecture *model)
{
    model->heads = config_size(file, HEADS, MAX_HEADS);
    if (has(file, LATENT) || config_value(file, "kv_lora_rank")) {
        read_latent_attention(file, model);
        return;
    }
    model->kv_heads = read_kv_heads(file, model);
    int implied = file->family.head_width;
    if (!implied && model->hidden % model->heads == 0)
        implied = model->hidden / model->heads;
    if (!implied && !config_value(file, HEAD_WIDTH))
        config_refuse(file, HEADS, "is %d, which does not divide hidden_size %d; give head_dim",
                      model->heads, model->hidden);
    model->key_width = size_or(file, HEAD_WIDTH, MAX_HEADS, implied);
    model->value_width = size_or(file, "v_head_dim", MAX_HEADS, model->key_width);
    model->qk_norm = config_flag(file, "use_qk_norm qk_layernorm", has(file, QK_NORM));
    model->sinks = has(file, SINKS);
    model->output_gate = config_flag(file, "attn_output_gate", has(file, OUTPUT_GATE));
}

/* Reads a list that has one word for each layer. A word in `marked` sets `bit` in that layer's
 * kind, and any other must be in `unmarked`. Returns false if the file has no such list. */
static bool mark_by_list(config *file, architecture *model, const char *key, const char *marked,
                         const char *unmarked, int bit)
{
    const config_entry *list = config_value(file, key);
    const char *items = list ? list->text : "";
    if (!*items || list->kind != CONFIG_LIST)
        return false;
    int count = 0;
    for (char word[LIST_WORD_CAPACITY]; next_list_word(&items, word); count++) {
        if (!is_among(word, marked) && !is_among(word, unmarked))
            config_refuse(file, key, "has \"%s\", a kind of layer that is not modelled", word);
        if (count < model->layers && is_among(word, marked))
            model->kinds[count] |= bit;
    }
    if (count < model->layers)
        config_refuse(file, key, "has %d items for %d layers", count, model->layers);
    return true;
}

/* Reads a list of layer indices, and sets or clears `bit` in those layers' kinds. */
static void mark_by_number(config *file, architecture *model, const char *key, int bit, bool sets)
{
    const config_entry *list = config_value(file, key);
    const char *items = list ? list->text : "";
    for (char word[LIST_WORD_CAPACITY]; next_list_word(&items, word);) {
        char *end;
        long layer = strtol(word, &end, 10);
        if (*end || layer < 0)
            config_refuse(file, key, "has \"%s\", which is not a layer's number", word);
        else if (layer < model->layers)
            model->kinds[layer] = (model->kinds[layer] & ~bit) | (sets ? bit : 0);
    }
}

/* These per-layer lists are accepted only if they say that all layers are alike. */
static void refuse_unlike_layers(config *file, architecture *model)
{
    char heads[16];
    (void)snprintf(heads, sizeof heads, "%d", model->heads);
    mark_by_list(file, model, "num_attention_heads_per_layer", "", heads, 0);
    mark_by_list(file, model, "attn_type_list", "", "1", 0); /* 0 is linear attention */
}

/* The words of layer_types, but for that of linear attention. */
#define LOCAL_TYPES "sliding_attention chunked_attention"
#define FULL_TYPES  "full_attention attention indexed_attention"

static void mark_local_layers(config *file, architecture *model)
{
    static const char PATTERN[] = "sliding_window_pattern _sliding_window_pattern";
    if (mark_by_list(file, model, "layer_types", LOCAL_TYPES, FULL_TYPES " linear_attention",
                     LAYER_LOCAL) ||
        (model->chunked && mark_by_list(file, model, "no_rope_layers", "1", "0", LAYER_LOCAL)) ||
        !model->window)
        return;
    int first = config_count(file, "max_window_layers", MAX_TOKENS, 0);
    int global_every = config_count(file, model->chunked ? "no_rope_layer_interval" : PATTERN,
                                    MAX_LAYERS, file->family.global_every);
    for (int layer = first; layer < model->layers; layer++)
        if (!global_every || (layer + 1) % global_every)
            model->kinds[layer] |= LAYER_LOCAL;
}

static void read_windows(config *file, architecture *model)
{
    static const char MPT_WINDOW[] = "attn_config.sliding_window_size";
    model->window = config_count(file, "attention_chunk_size", MAX_TOKENS, 0);
    model->chunked = model->window > 0;
    if (config_flag(file, "use_sliding_window", !has(file, WINDOW_ON_REQUEST)) && !model->chunked)
        model->window = config_count(
            file, sets_limit(file, MPT_WINDOW) ? MPT_WINDOW : "sliding_window", MAX_TOKENS, 0);
    mark_local_layers(file, model);
    if (!model->window && memchr(model->kinds, LAYER_LOCAL, (size_t)model->layers))
        config_refuse(file, "sliding_window", "is needed by the layers in layer_types");
}

/* Without a list of layers, every nth layer has full attention and the others are linear. */
static void mark_linear_layers(config *file, architecture *model)
{
    if (mark_by_list(file, model, "layer_types", "linear_attention", LOCAL_TYPES " " FULL_TYPES,
                     LAYER_LINEAR))
        return;
    int full_every = size_or(file, "full_attention_interval", MAX_LAYERS,
                             !config_value(file, "linear_num_key_heads"));
    for (int layer = 0; layer < model->layers && full_every; layer++)
        if ((layer + 1) % full_every)
            model->kinds[layer] = LAYER_LINEAR;
}

static void read_linear_attention(config *file, architecture *model)
{
    mark_linear_layers(file, model);
    if (!memchr(model->kinds, LAYER_LINEAR, (size_t)model->layers))
        return;
    linear_attention *net = &model->linear;
    net->key_heads = config_size(file, "linear_num_key_heads", MAX_HEADS);
    net->value_heads = config_size(file, "linear_num_value_heads", MAX_HEADS);
    net->key_width = config_size(file, "linear_key_head_dim", MAX_HEADS);
    net->value_width = config_size(file, "linear_value_head_dim", MAX_HEADS);
    net->convolution = config_size(file, "linear_conv_kernel_dim", MAX_HEADS);
    if (net->value_heads % net->key_heads)
        config_refuse(file, "linear_num_key_heads",
                      "is %d, which does not divide the %d value heads", net->key_heads,
                      net->value_heads);
}

/* Without a list of layers, the experts are in every nth layer after the first few dense ones. */
static void mark_routed_by_rule(config *file, architecture *model)
{
    if (has(file, LATENT) && !config_find(file, DENSE_COUNT))
        config_missing(file, DENSE_COUNT);
    int first = config_count(file, DENSE_COUNT, MAX_TOKENS, 0);
    int last = model->layers - 1;
    if (sets_limit(file, "moe_layer_end_index"))
        last = min_int(last, config_count(file, "moe_layer_end_index", MAX_TOKENS, last));
    int period = size_or(file, "moe_layer_freq", MAX_LAYERS, 1);
    int step = size_or(file, "decoder_sparse_step interleave_moe_layer_step moe_layer_interval",
                       MAX_LAYERS, 1);
    for (int layer = first; layer <= last; layer++)
        if (layer % period == 0 && (layer + 1) % step == 0)
            model->kinds[layer] |= LAYER_ROUTED;
}

static void mark_routed_layers(config *file, architecture *model)
{
    if (mark_by_list(file, model, "mlp_layer_types", "sparse", "dense", LAYER_ROUTED) ||
        mark_by_list(file, model, "moe_layer_freq", "1", "0", LAYER_ROUTED))
        return;
    if (config_value(file, "moe_layers"))
        mark_by_number(file, model, "moe_layers", LAYER_ROUTED, true);
    else
        mark_routed_by_rule(file, model);
    mark_by_number(file, model, "mlp_only_layers", LAYER_ROUTED, false);
}

/* In group-limited routing, as in DeepSeek-V3, a token uses only topk_group of n_group groups. */
static void read_expert_groups(config *file, architecture *model)
{
    int groups = size_or(file, "n_group", MAX_EXPERTS, 1);
    int chosen = size_or(file, "topk_group", MAX_EXPERTS, groups == 1);
    if (model->experts % groups)
        config_refuse(file, "n_group", "is %d, which does not divide the %d experts", groups,
                      model->experts);
    if (chosen > groups)
        config_refuse(file, "topk_group", "is %d, but n_group is %d", chosen, groups);
    if (strcmp(config_text(file, "topk_method", ""), "greedy") != 0 && chosen < groups) {
        model->expert_groups = groups;
        model->groups_per_token = chosen;
    }
}

static void read_experts(config *file, architecture *model)
{
    model->experts = config_size(file, EXPERT_COUNT, MAX_EXPERTS);
    model->experts_per_token = config_size(file, TOP_K, MAX_EXPERTS);
    if (model->experts_per_token > model->experts)
        config_refuse(file, TOP_K, "is %d, but there are %d experts", model->experts_per_token,
                      model->experts);
    bool is_narrow = has(file, NARROW_EXPERTS) || config_value(file, "moe_intermediate_size");
    model->expert_width =
        config_size(file, is_narrow ? "moe_intermediate_size" : MLP_WIDTH, MAX_WIDTH);
    if (has(file, LATENT) && !config_find(file, SHARED_COUNT))
        config_missing(file, SHARED_COUNT);
    int shared = config_count(file, SHARED_COUNT, MAX_HEADS, has(file, SHARED_EXPERT));
    model->shared_width = config_count(file, SHARED_WIDTH, MAX_WIDTH, shared * model->expert_width);
    read_expert_groups(file, model);
    mark_routed_layers(file, model);
}

static void read_mlp(config *file, architecture *model)
{
    bool has_experts = has(file, EXPERTS) || config_count(file, EXPERT_COUNT, MAX_EXPERTS, 0) > 1 ||
                       config_count(file, TOP_K, MAX_EXPERTS, 0) > 1;
    if (config_flag(file, "is_moe", has_experts))
        read_experts(file, model);
    const char *keys = has(file, SHARED_EXPERT) ? "intermediate_size_mlp" : MLP_WIDTH;
    count_layer_kinds(model);
    if (model->routed_layers == model->layers) {
        config_find(file, keys);
        return;
    }
    double ratio = config_number(file, "expansion_ratio", has(file, FOURFOLD_MLP) ? 4 : 0);
    model->mlp_width = size_or(file, keys, MAX_WIDTH, (int)min(ratio * model->hidden, 1 << 30));
    if (model->routed_layers == 0)
        model->experts = model->experts_per_token = 0;
}

void read_shape(config *file, architecture *model)
{
    read_basics(file, model);
    read_attention(file, model);
    refuse_unlike_layers(file, model);
    read_windows(file, model);
    read_linear_attention(file, model);
    read_mlp(file, model);
}
