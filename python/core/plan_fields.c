#include "plan_fields.h"

const field step_fields[] = {
    FIELD(model_step, step_s, DOUBLE),
    FIELD(model_step, expected_error, DOUBLE),
    FIELD(model_step, tokens_per_s, DOUBLE),
    FIELD(model_step, mfu, DOUBLE),
    FIELD(model_step, micro_batches, INT),
    FIELD(model_step, compute_s, DOUBLE),
    FIELD(model_step, optimizer_s, DOUBLE),
    FIELD(model_step, host_s, DOUBLE),
    FIELD(model_step, bubble_s, DOUBLE),
    FIELD(model_step, exposed_s, EACH_DIMENSION),
    FIELD(model_step, traffic_s, EACH_DIMENSION),
    FIELD(model_step, sent_bytes, EACH_DIMENSION),
    FIELD(model_step, memory_bytes, DOUBLE),
    FIELD(model_step, weights_bytes, DOUBLE),
    FIELD(model_step, gradients_bytes, DOUBLE),
    FIELD(model_step, optimizer_bytes, DOUBLE),
    FIELD(model_step, activations_bytes, DOUBLE),
    FIELD(model_step, memory_limit_bytes, DOUBLE),
    FIELD(model_step, excess_bytes, DOUBLE),
    FIELD(model_step, fits, BOOL),
    FIELD(model_step, tied, BOOL),
    {0},
};

const field collective_fields[] = {
    FIELD(model_collective, purpose, TEXT),
    WORD(model_collective, dimension, DIMENSION),
    WORD(model_collective, op, OP),
    WORD(model_collective, algorithm, ALGORITHM),
    FIELD(model_collective, ranks, INT),
    FIELD(model_collective, stride, INT),
    FIELD(model_collective, tier_name, TEXT),
    FIELD(model_collective, bytes, INT64),
    FIELD(model_collective, count, INT64),
    FIELD(model_collective, time_s, DOUBLE),
    FIELD(model_collective, total_s, DOUBLE),
    FIELD(model_collective, exposed_s, DOUBLE),
    {0},
};

const field upgrade_fields[] = {
    FIELD(model_upgrade, name, CHARS),
    FIELD(model_upgrade, change, TEXT),
    FIELD(model_upgrade, step_s, DOUBLE),
    FIELD(model_upgrade, saving, DOUBLE),
    {0},
};
