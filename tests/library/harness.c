#include "harness.h"

#include <string.h>

void assert_mentions(const char *message, const char *words)
{
    ck_assert_msg(strstr(message, words), "<%s> does not say <%s>", message, words);
}

int stock_count(model_part part)
{
    int count = 0;
    while (model_stock_name(part, (size_t)count))
        count++;
    return count;
}

model_status try_open(const char *name_or_yaml, model_system **system, model_error *error)
{
    return strstr(name_or_yaml, ": ")
               ? model_system_open_text(name_or_yaml, strlen(name_or_yaml), system, error)
               : model_system_open(name_or_yaml, system, error);
}

model_system *open_system(const char *name_or_yaml)
{
    model_system *system = NULL;
    model_error error;
    require(try_open(name_or_yaml, &system, &error) == MODEL_OK, "%s", error.message);
    return system;
}

model_system *open_preset(int index)
{
    return open_system(model_stock_name(MODEL_PART_SYSTEM, (size_t)index));
}

model_system *derive(const model_system *base, const char *name, const char *text)
{
    model_system *derived = NULL;
    model_error error;
    model_override change = {name, text, 0};
    require(model_system_derive(base, &change, 1, &derived, &error) == MODEL_OK, "%s",
            error.message);
    return derived;
}

model_parameter parameter_of(const model_system *system, const char *name)
{
    model_parameter parameter = MODEL_PARAMETER_INIT;
    model_error error;
    require(model_system_find_parameter(system, name, &parameter, &error) == MODEL_OK, "%s",
            error.message);
    return parameter;
}

model_prediction predict(const model_system *system, const model_query *query)
{
    model_prediction prediction = MODEL_PREDICTION_INIT;
    model_error error = {"model_query_check() finds no fault"};
    if (model_predict(system, query, &prediction) != MODEL_OK) {
        model_query_check(system, query, &error);
        ck_abort_msg("%s", error.message);
    }
    return prediction;
}

model_prediction predict_on(const char *name_or_yaml, const model_query *query)
{
    model_system *system = open_system(name_or_yaml);
    model_prediction prediction = predict(system, query);
    model_system_close(system);
    return prediction;
}

model_status try_prepare(const model_system *system, const model_query *query,
                         const int *accelerators, const double *traffic, model_group **group,
                         model_error *error)
{
    model_members members = MODEL_MEMBERS_INIT;
    members.accelerators = accelerators;
    members.traffic = traffic;
    return model_group_prepare(system, query, &members, group, error);
}

model_prediction predict_members(const model_system *system, const model_query *query,
                                 const int *accelerators, const double *traffic)
{
    model_group *group = NULL;
    model_error error;
    require(try_prepare(system, query, accelerators, traffic, &group, &error) == MODEL_OK, "%s",
            error.message);
    model_prediction prediction = MODEL_PREDICTION_INIT;
    require(model_group_predict(group, query->bytes, &prediction) == MODEL_OK, "no prediction");
    model_group_close(group);
    return prediction;
}

bool same_prediction(const model_prediction *first, const model_prediction *second)
{
    bool same = is_close(first->time_s, second->time_s) && is_close(first->low_s, second->low_s) &&
                is_close(first->high_s, second->high_s) &&
                is_close(first->latency_s, second->latency_s) &&
                is_close(first->bus_bandwidth_bytes_per_s, second->bus_bandwidth_bytes_per_s) &&
                first->kernel == second->kernel && first->algorithm == second->algorithm &&
                first->protocol == second->protocol && first->evidence == second->evidence &&
                first->limiting_tier == second->limiting_tier;
    for (int tier = 0; tier < MODEL_MAX_TIERS; tier++)
        same = same && is_close(first->tier_bytes[tier], second->tier_bytes[tier]) &&
               is_close(first->tier_busy_s[tier], second->tier_busy_s[tier]);
    return same;
}

Suite *suite_of(const char *name, TCase **tests)
{
    Suite *suite = suite_create(name);
    *tests = tcase_create(name);
    suite_add_tcase(suite, *tests);
    return suite;
}
