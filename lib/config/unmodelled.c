/* What a config.json asks for that Flitwise does not model: it is refused, or named in a note. */
#include "config.h"

#include "models/arithmetic.h"

#include <string.h>

enum {
    MAX_NAMED_KEYS = 12
};

typedef struct key_meaning {
    const char *keys;
    const char *meaning;
} key_meaning;

static const key_meaning refused_keys[] = {
    {"is_encoder_decoder add_cross_attention cross_attention_layers", "cross-attention"},
    {"ssm_cfg state_size mamba_d_state ssm_state_size hybrid_override_pattern attn_layer_period",
     "state-space layers"},
    {"linear_attn_config", "linear attention other than a gated delta net"},
    {"conv_L_cache lru_width", "convolutional or recurrent layers"},
    {"block_configs per_layer_config", "layers that each have their own shape"},
    {"hidden_size_per_layer_input", "an embedding for each layer"},
    {"num_kv_shared_layers cla_share_factor", "layers that share their keys"},
};

static const key_meaning noted_keys[] = {
    {"num_nextn_predict_layers num_mtp_modules mtp_num_layers mtp_num_hidden_layers",
     "multi-token prediction is left out of the parameters, the time and the memory"},
    {"vision_config audio_config", "only the language model is planned"},
    {"quantization_config",
     "it sets the default format for serving; training uses the job's precision"},
    {"index_topk", "sparse attention is costed as full attention"},
};

/* Keys that change neither a size nor any work that the planner counts. */
static const char *const harmless_keys =
    "architectures auto_map dtype torch_dtype transformers_version use_cache model_type "
    "text_config llm_config tie_word_embeddings hidden_act hidden_activation activation "
    "activation_function attention_bias qkv_bias no_bias max_position_embeddings n_positions n_ctx "
    "max_seq_len seq_length initial_context_length original_max_position_embeddings pretraining_tp "
    "ep_size norm_topk_prob scoring_func topk_method output_router_logits seq_aux aux_loss_alpha "
    "swiglu_limit cache_implementation query_pre_attn_scalar no_rope_layers attn_config ffn_config "
    "attn_impl attn_uses_sequence_id alibi_bias_max fused_qkv rope nope ffn_act_fn moe_loss_weight "
    "moe_normalize_expert_weights "
    "task_specific_params id2label label2id tokenizer_class tokenizer_name clip_qkv alibi "
    "attn_temperature_tuning gradient_checkpointing do_layer_norm_before prefix layerdrop "
    "swiglu_alpha scale_attn_weights attention_softmax_in_fp32 scale_attention_softmax_in_fp32 "
    "init_std init_device attention_multiplier embedding_multiplier residual_multiplier "
    "moe_norm_min mamba_ssm_dtype";

/* Keys that go unread only when a list of layer types, or a switch, overrides them. */
static const char *const overridden_keys =
    "sliding_window sliding_window_pattern max_window_layers first_k_dense_replace "
    "num_dense_layers moe_layer_freq decoder_sparse_step interleave_moe_layer_step "
    "full_attention_interval";

/* A key that contains one of these is harmless too. */
static const char *const harmless_parts[] = {"token_id", "token_index", "rope_",   "rotary",
                                             "_eps",     "initializer", "router_", "summary_",
                                             "_scal",    "softcap",     "pdrop",   "dropout"};

/* MPT and DBRX keep sizes inside these two objects, so each key in them is judged by itself. */
static const char *without_group(const char *key)
{
    static const char *const groups[] = {"attn_config.", "ffn_config."};
    for (size_t i = 0; i < COUNT_OF(groups); i++)
        if (strncmp(key, groups[i], strlen(groups[i])) == 0)
            return key + strlen(groups[i]);
    return key;
}

static bool is_harmless(const char *key)
{
    for (size_t i = 0; i < COUNT_OF(harmless_parts); i++)
        if (strstr(key, harmless_parts[i]))
            return true;
    return key[0] == '_' || is_among(key, harmless_keys) || is_among(key, overridden_keys);
}

static bool is_set(const config_entry *entry)
{
    return entry->kind == CONFIG_SCALAR ? !is_among(entry->text, "0 0.0 false False")
                                        : entry->kind != CONFIG_NULL;
}

/* Without the scope's prefix, if it has that. */
static const char *short_key(const config *file, const config_entry *entry)
{
    return config_key(file, entry) ? config_key(file, entry) : entry->key;
}

/* Marks `keys` as read, in the scope or outside it. Returns the first that is not 0, false or null;
 * NULL if there is none. */
static const char *first_set(config *file, const char *keys)
{
    const char *first = NULL;
    for (config_entry *entry = file->first; entry; entry = entry->next) {
        if (is_among(short_key(file, entry), keys)) {
            entry->was_read = true;
            first = !first && is_set(entry) ? short_key(file, entry) : first;
        }
    }
    return first;
}

void refuse_other_architectures(config *file)
{
    for (size_t i = 0; i < COUNT_OF(refused_keys); i++) {
        const char *key = first_set(file, refused_keys[i].keys);
        if (key)
            config_refuse(file, key, "means %s, which Flitwise does not model",
                          refused_keys[i].meaning);
    }
    const char *model_type = config_text(file, "model_type", "");
    if (strstr(model_type, "bert") || is_among(model_type, "electra vit clip t5 mt5 bart"))
        config_refuse(file, "model_type", "is \"%.60s\", which is not a decoder-only model",
                      model_type);
}

static void note_unread_keys(config *file)
{
    model_error *note = NULL;
    int count = 0;
    for (const config_entry *entry = file->first; entry; entry = entry->next) {
        const char *key = short_key(file, entry);
        const char *name = without_group(key);
        if (entry->was_read || !entry->line || strchr(name, '.') || !is_set(entry) ||
            is_harmless(name))
            continue;
        note = count ? note : config_note(file);
        if (count++ < MAX_NAMED_KEYS)
            error_append(note, "%s%.60s", count == 1 ? "not modelled: " : ", ", key);
    }
    if (count > MAX_NAMED_KEYS)
        error_append(note, " and %d more keys", count - MAX_NAMED_KEYS);
}

static void note_defaults(config *file)
{
    model_error *note = NULL;
    for (const config_entry *entry = file->first; entry; entry = entry->next) {
        if (entry->line || !entry->was_read)
            continue;
        const char *before = note ? ", " : "missing, so set as transformers would: ";
        note = note ? note : config_note(file);
        error_append(note, "%s%s %s", before, short_key(file, entry), entry->text);
    }
}

void note_unmodelled(config *file)
{
    note_defaults(file);
    for (size_t i = 0; i < COUNT_OF(noted_keys); i++) {
        const char *key = first_set(file, noted_keys[i].keys);
        if (key)
            error_set(config_note(file), "%s: %s", key, noted_keys[i].meaning);
    }
    if (*file->scope && !first_set(file, "vision_config audio_config"))
        error_set(config_note(file), "only the language model in %.*s is planned",
                  (int)strlen(file->scope) - 1, file->scope);
    note_unread_keys(file);
}
