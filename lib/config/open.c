/* The public functions that open a transformer from its config.json, and describe it. */
#include "config.h"
#include "database/entry_file.h"
#include "sized.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* Quantisers name the width under one of these keys, as in "fp8", "NVFP4" or 4. Integers of 4 or 8
 * bits take as much room as FP4 or FP8. */
static model_weights read_weights(config *file)
{
    bool is_quantized = false;
    for (const config_entry *entry = file->first; entry; entry = entry->next) {
        const char *key = strstr(entry->key, "quantization_config.");
        is_quantized |= key != NULL;
        if (!key || !is_among(strchr(key, '.') + 1, "quant_algo quant_method bits format"))
            continue;
        const char *value = entry->text;
        const char *digit =
            is_among(value, "float-quantized int-quantized") ? "8" : strpbrk(value, "48");
        if (digit)
            return *digit == '4' ? MODEL_WEIGHTS_FP4 : MODEL_WEIGHTS_FP8;
    }
    return is_quantized ? MODEL_WEIGHTS_AUTO : MODEL_WEIGHTS_BF16;
}

/* A multimodal config keeps its language model's keys inside one of two objects. */
static void read_config(config *file, model_transformer *transformer)
{
    const char *outer_type = config_text(file, "model_type", NULL);
    if (config_value(file, "text_config"))
        file->scope = "text_config.";
    else if (config_value(file, "llm_config"))
        file->scope = "llm_config.";
    const char *type = config_text(file, "model_type", outer_type);
    (void)snprintf(transformer->model_type, sizeof transformer->model_type, "%s", type ? type : "");
    refuse_other_architectures(file);
    choose_family(file);
    read_shape(file, &transformer->shape);
    transformer->weights = read_weights(file);
    note_unmodelled(file);
}

static model_status open_json(const char *json, size_t length_bytes, const char *label,
                              model_transformer **opened, model_error *error)
{
    model_transformer *transformer = calloc(1, sizeof *transformer);
    if (!transformer)
        return FAIL_NO_MEMORY(error);
    config file = {.label = label, .scope = "", .transformer = transformer, .error = error};
    config_parse(&file, json, length_bytes);
    if (!file.has_failed)
        read_config(&file, transformer);
    arena_free(&file.memory);
    if (!file.has_failed && !file.memory.out_of_memory) {
        *opened = transformer;
        return MODEL_OK;
    }
    free(transformer);
    return file.memory.out_of_memory ? FAIL_NO_MEMORY(error) : MODEL_ERROR_DESCRIPTION;
}

model_status model_transformer_open_text(const char *json, size_t length_bytes,
                                         model_transformer **transformer, model_error *error)
{
    if (!json || !transformer)
        return FAIL(error, MODEL_ERROR_ARGUMENT, "a text and an output are needed");
    return open_json(json, length_bytes, "text", transformer, error);
}

model_status model_transformer_open(const char *path, model_transformer **transformer,
                                    model_error *error)
{
    if (!path || !transformer)
        return FAIL(error, MODEL_ERROR_ARGUMENT, "a path and an output are needed");
    struct stat info;
    char within[PATH_MAX];
    if (stat(path, &info) == 0 && S_ISDIR(info.st_mode) &&
        snprintf(within, sizeof within, "%s/config.json", path) < PATH_MAX)
        path = within;
    char *json = NULL;
    size_t length_bytes = 0;
    model_status status = read_up_to(path, CONFIG_MAX_BYTES, &json, &length_bytes, error);
    if (status == MODEL_OK)
        status = open_json(json, length_bytes, path, transformer, error);
    free(json);
    return status;
}

void model_transformer_close(model_transformer *transformer)
{
    free(transformer);
}

model_status model_transformer_shape(const model_transformer *transformer, model_shape *shape)
{
    if (!transformer || !sized_is_valid(shape))
        return MODEL_ERROR_ARGUMENT;
    const architecture *model = &transformer->shape;
    model_shape result = {
        .size = sizeof result,
        .model_type = transformer->model_type,
        .parameters = (int64_t)count_parameters(model, model->experts),
        .active_parameters = (int64_t)count_parameters(model, model->experts_per_token),
        .layers = model->layers,
        .expert_layers = model->routed_layers,
        .hidden_size = model->hidden,
        .heads = model->heads,
        .kv_heads = model->kv_heads,
        .vocabulary = model->vocabulary,
        .experts = model->experts,
        .experts_per_token = model->experts_per_token,
        .gated_mlp = model->gated,
        .latent_attention = model->kv_rank > 0,
        .tied_embeddings = model->tied,
    };
    sized_copy(shape, &result);
    return MODEL_OK;
}

const char *model_transformer_note(const model_transformer *transformer, size_t index)
{
    return transformer && index < transformer->note_count ? transformer->notes[index].message
                                                          : NULL;
}
