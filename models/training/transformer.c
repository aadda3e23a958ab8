#include "transformer.h"

static double attention_weights(const architecture *model, int tp)
{
    double hidden = model->hidden;
    double heads = (double)model->heads / tp;
    double queries = heads * model->key_width;
    double output = heads * model->value_width * hidden;
    if (!model->kv_rank) {
        double width =
            queries + (double)kv_heads_on_rank(model, tp) * (model->key_width + model->value_width);
        return hidden * width + output + (model->biases ? width + hidden : 0);
    }
    /* Every rank has the whole of the projections down to the latent space. */
    double expanded = heads * (model->key_width - model->rotary_width + model->value_width);
    return hidden * (model->query_rank + model->kv_rank + model->rotary_width) +
           (model->query_rank ? model->query_rank : hidden) * queries + model->kv_rank * expanded +
           output;
}

static double mlp_weights(const architecture *model, double width)
{
    double biases =
        model->biases && width > 0 ? (mlp_matrices(model) - 1) * width + model->hidden : 0;
    return mlp_matrices(model) * width * model->hidden + biases;
}

weights part_weights(const architecture *model, int kind, int tp, int ep)
{
    double hidden = model->hidden;
    double norm = model->biases && !model->gated ? 2 * hidden : hidden;
    double table = hidden * model->vocabulary / tp;
    if (kind == PART_EMBEDDING)
        return (weights){table + hidden * model->learned_positions, 0};
    if (kind == PART_HEAD)
        return (weights){table + norm, 0};
    double common = attention_weights(model, tp) + 2 * norm;
    if (!(kind & LAYER_ROUTED))
        return (weights){common + mlp_weights(model, (double)model->mlp_width / tp), 0};
    double router = hidden * model->experts;
    return (weights){common + router + mlp_weights(model, (double)model->shared_width / tp),
                     mlp_weights(model, model->expert_width) * model->experts / ep};
}

static double layer_parameters(const architecture *model, double routed_share)
{
    double sum = 0;
    for (int layer = 0; layer < model->layers; layer++) {
        weights held = part_weights(model, model->kinds[layer], 1, 1);
        sum += held.dense + routed_share * held.routed;
    }
    return sum;
}

static double end_parameters(const architecture *model)
{
    return part_weights(model, PART_EMBEDDING, 1, 1).dense +
           part_weights(model, PART_HEAD, 1, 1).dense -
           (model->tied ? (double)model->hidden * model->vocabulary : 0);
}

static double active_share(const architecture *model)
{
    return model->experts ? (double)model->experts_per_token / model->experts : 0;
}

double transformer_parameters(const architecture *model)
{
    return layer_parameters(model, 1) + end_parameters(model);
}

double transformer_active_parameters(const architecture *model)
{
    return layer_parameters(model, active_share(model)) + end_parameters(model);
}

int transformer_routed_layers(const architecture *model)
{
    int count = 0;
    for (int layer = 0; layer < model->layers; layer++)
        count += model->kinds[layer] & LAYER_ROUTED;
    return count;
}

double keys_seen(const architecture *model, int kind, int seq)
{
    double window = model->window;
    if (!(kind & LAYER_LOCAL) || window >= seq)
        return seq / 2.0;
    return model->chunked ? window / 2 : window * (1 - window / (2.0 * seq));
}

double transformer_flops_per_token(const architecture *model, int seq)
{
    int layers_of[LAYER_KINDS] = {0};
    for (int layer = 0; layer < model->layers; layer++)
        layers_of[model->kinds[layer]]++;
    double products = (double)model->hidden * model->vocabulary;
    for (int kind = 0; kind < LAYER_KINDS; kind++) {
        weights held = part_weights(model, kind, 1, 1);
        double scores = keys_seen(model, kind, seq) * model->heads;
        products += layers_of[kind] * (held.dense + active_share(model) * held.routed +
                                       scores * (model->key_width + model->value_width));
    }
    return 6 * products;
}
