/* How the double's NCCL chooses an algorithm and a protocol. It reads the settings by itself, and
 * not through calibrate's parser, though only plain lists. */
#include "gpu_double/double.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

const char *nccl_parameter(const char *name)
{
    static _Thread_local char line[256];
    const char *value = getenv(name);
    const char *path = has_fault("nccl_2_21") ? NULL : getenv("NCCL_CONF_FILE");
    FILE *file = !value && path ? fopen(path, "r") : NULL;
    while (file && !value && fscanf(file, "%255[^\n]\n", line) == 1)
        if (strncmp(line, name, strlen(name)) == 0 && line[strlen(name)] == '=')
            value = line + strlen(name) + 1;
    if (file)
        fclose(file);
    return value;
}

static bool allows(const char *setting, const char *word)
{
    const char *list = nccl_parameter(setting);
    if (!list)
        return true;
    bool excludes = *list == '^';
    for (list += excludes; *list; list += strcspn(list, ","), list += *list == ',')
        if (strcspn(list, ",") == strlen(word) && strncasecmp(list, word, strlen(word)) == 0)
            return !excludes;
    return excludes;
}

static double best_protocol_s(model_query query, model_algorithm algorithm)
{
    double best_s = NAN;
    query.algorithm = algorithm;
    for (query.protocol = MODEL_PROTOCOL_LL; query.protocol <= MODEL_PROTOCOL_SIMPLE;
         query.protocol++)
        if (allows("NCCL_PROTO", model_word(MODEL_WORDS_PROTOCOL, (int)query.protocol)))
            best_s = fmin(best_s, planted(query, false).time_s);
    return best_s;
}

double tuned_time_s(model_query query)
{
    bool is_all_reduce = query.op == MODEL_ALL_REDUCE;
    bool is_sends = query.op == MODEL_ALLTOALL || query.op >= MODEL_GATHER;
    if (is_sends || (!nccl_parameter("NCCL_ALGO") && !nccl_parameter("NCCL_PROTO")))
        return planted(query, false).time_s;
    bool has_nvls = is_all_reduce && !has_fault("no_nvls");
    const struct {
        const char *word;
        model_algorithm algorithm;
        bool serves;
    } choices[] = {{"Ring", MODEL_ALGORITHM_RING, true},
                   {"Tree", MODEL_ALGORITHM_TREE, is_all_reduce},
                   {"NVLS", MODEL_ALGORITHM_NVLS, has_nvls},
                   {"NVLSTree", MODEL_ALGORITHM_NVLS_TREE, has_nvls}};
    double best_s = NAN;
    for (size_t i = 0; i < sizeof choices / sizeof *choices; i++)
        if (choices[i].serves && allows("NCCL_ALGO", choices[i].word))
            best_s = fmin(best_s, best_protocol_s(query, choices[i].algorithm));
    /* Up to 2.23, NCCL falls back on the ring. */
    return isnan(best_s) && has_fault("nccl_2_23") ? best_protocol_s(query, MODEL_ALGORITHM_RING)
                                                   : best_s;
}
