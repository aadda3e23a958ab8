/* A model's weights and FLOPs, summed over its operations. */
#include "operations.h"

static double matrix_weights(projection matrix)
{
    return matrix.inputs * matrix.outputs;
}

double attention_weights(const architecture *model, int kind, int tp)
{
    if (kind & LAYER_LINEAR)
        return matrix_weights(linear_input_projection(model, tp)) +
               model->linear.convolution * linear_qkv_width(model, tp) +
               matrix_weights(linear_output_projection(model, tp));
    double output = matrix_weights(output_projection(model, tp));
    if (model->kv_rank)
        return matrix_weights(latent_down_projection(model)) +
               matrix_weights(query_up_projection(model, tp)) +
               matrix_weights(kv_up_projection(model, tp)) + output;
    projection qkv = qkv_projection(model, tp);
    return matrix_weights(qkv) + output + (model->biases ? qkv.outputs + model->hidden : 0);
}

double mlp_weights(const architecture *model, double width)
{
    projection up = mlp_up_projection(model, width);
    double biases = model->biases && width > 0 ? up.outputs + model->hidden : 0;
    return matrix_weights(up) + width * model->hidden + biases;
}

weight_count part_weights(const architecture *model, int kind, int tp, int ep)
{
    double hidden = model->hidden;
    double norm = model->biases && !model->gated ? 2 * hidden : hidden; /* LayerNorm or RMSNorm */
    if (kind == PART_EMBEDDING)
        return (weight_count){table_weights(model, tp) + hidden * model->learned_positions, 0};
    if (kind == PART_HEAD)
        return (weight_count){table_weights(model, tp) + norm, 0};
    double attention_and_norms = attention_weights(model, kind, tp) + 2 * norm;
    if (!(kind & LAYER_ROUTED))
        return (weight_count){
            attention_and_norms + mlp_weights(model, (double)model->mlp_width / tp), 0};
    double router = hidden * model->experts;
    return (weight_count){attention_and_norms + router +
                              mlp_weights(model, (double)model->shared_width / tp),
                          mlp_weights(model, model->expert_width) * model->experts / ep};
}

void count_layers(const architecture *model, int first, int end, int layers_of[LAYER_KINDS])
{
    for (int layer = first; layer < end; layer++)
        layers_of[model->kinds[layer]]++;
}

void count_layer_kinds(architecture *model)
{
    count_layers(model, 0, model->layers, model->layers_of);
    for (int kind = 0; kind < LAYER_KINDS; kind++)
        model->routed_layers += kind & LAYER_ROUTED ? model->layers_of[kind] : 0;
}

static double layers_weights(const architecture *model, int experts)
{
    double sum = 0;
    for (int kind = 0; kind < LAYER_KINDS; kind++) {
        weight_count weights = part_weights(model, kind, 1, 1);
        sum += model->layers_of[kind] *
               (weights.dense + weights.routed * experts / max_int(model->experts, 1));
    }
    return sum;
}

double count_parameters(const architecture *model, int experts)
{
    return layers_weights(model, experts) + part_weights(model, PART_EMBEDDING, 1, 1).dense +
           part_weights(model, PART_HEAD, 1, 1).dense - (model->tied ? table_weights(model, 1) : 0);
}

double forward_flops_per_token(const architecture *model, int seq)
{
    double multiply_adds =
        table_weights(model, 1) + layers_weights(model, model->experts_per_token);
    for (int kind = 0; kind < LAYER_KINDS; kind++) {
        double scores = keys_per_query(model, kind, seq) * model->heads;
        double attention = kind & LAYER_LINEAR ? linear_flops_per_token(model, 1) / 2
                                               : scores * (model->key_width + model->value_width);
        multiply_adds += model->layers_of[kind] * attention;
    }
    return 2 * multiply_adds;
}
