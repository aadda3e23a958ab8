#include "measure/timings/measurement.h"

#include "measure/support/errors.h"
#include "measure/systems/parameters.h"

#include <math.h>
#include <string.h>

const char *const layer_words[] = {
    [LAYER_OWN] = "",    [LAYER_NCCL] = "nccl",   [LAYER_RCCL] = "rccl", [LAYER_HCCL] = "hccl",
    [LAYER_MPI] = "mpi", [LAYER_VERBS] = "verbs", [LAYER_CUDA] = "cuda"};
const char *const mode_words[] = {
    [MODE_SINGLE] = "single", [MODE_STREAM] = "stream", [MODE_DUPLEX] = "duplex"};
const char *const memory_words[] = {[MEMORY_UNSTATED] = "",
                                    [MEMORY_DEVICE] = "device",
                                    [MEMORY_HOST] = "host",
                                    [MEMORY_HOST_TO_DEVICE] = "host_to_device",
                                    [MEMORY_DEVICE_TO_HOST] = "device_to_host"};

bool layer_is_accelerator_library(measurement_layer layer)
{
    return layer == LAYER_NCCL || layer == LAYER_RCCL || layer == LAYER_HCCL;
}

bool layer_is_link(measurement_layer layer)
{
    return layer == LAYER_VERBS || layer == LAYER_CUDA;
}

measurement_layer layer_of_system(const model_system *system)
{
    model_parameter kind = parameter_named(system, "library.kind");
    /* In release 0.1, a library's name started with its kind, and there was no `library.kind`. A
     * file that neither sets nor inherits that key is still read this way. */
    bool is_unstated = strcmp(kind.origin, "default") == 0;
    const char *word = is_unstated ? parameter_named(system, "library").text : kind.text;
    for (measurement_layer layer = 0; layer < LAYER_COUNT; layer++)
        if (layer != LAYER_OWN && !layer_is_link(layer) && strstr(word, layer_words[layer]) == word)
            return layer;
    return LAYER_OWN;
}

double query_tokens(const model_query *query, int64_t bytes)
{
    model_query one = *query;
    one.tokens = 1;
    int64_t token_bytes = query->hidden ? model_query_bytes(&one) : 0;
    return token_bytes ? (double)bytes / (double)token_bytes : NAN;
}

bool measurement_is_predictable(const measurement *row, const model_system *system,
                                model_error *why_not)
{
    bool is_foreign_mpi =
        row->layer == LAYER_MPI && (!system || layer_of_system(system) != LAYER_MPI);
    if (layer_is_link(row->layer) || is_foreign_mpi)
        return error_set(why_not, "the layer '%s' is not the system's own collective library",
                         layer_words[row->layer]);
    if (row->mode != MODE_SINGLE)
        return error_set(why_not, "the mode is '%s', and only single calls are predicted",
                         mode_words[row->mode]);
    return true;
}

bool measurement_is_comparable(const measurement *row, const model_system *system,
                               model_error *why_not)
{
    if (row->query.ranks == 1)
        return error_set(why_not, "one rank communicates with nobody");
    return measurement_is_predictable(row, system, why_not);
}
