/* Which link is worth upgrading: each is improved in turn, and the search is run again. */
#include "plan.h"

#include "sized.h"
#include "system.h"

#include <stdio.h>

enum {
    MAX_CHANGES = 2,
    MAX_UPGRADES = 3 * MODEL_MAX_TIERS
};

typedef struct upgrade_kind {
    const char *suffix;            /* follows the tier's name in the upgrade's name */
    const char *change;            /* describes the upgrade to the user */
    const char *keys[MAX_CHANGES]; /* the tier's parameters that change */
    bool doubles;                  /* true doubles them; false sets them to their minimum */
} upgrade_kind;

static const upgrade_kind faster_link = {"", "twice the rate", {"link.signalling"}, true};
static const upgrade_kind faster_nics = {
    "", "NICs and their slots at twice the rate", {"link.signalling", "via.signalling"}, true};
static const upgrade_kind faster_host_link = {
    ".via", "the host link at twice the rate", {"via.signalling"}, true};
static const upgrade_kind more_uplinks = {".oversubscription",
                                          "no oversubscription",
                                          {"oversubscription", "pod_oversubscription"},
                                          false};

typedef struct possible_upgrade {
    const upgrade_kind *kind;
    int tier;
} possible_upgrade;

static size_t list_upgrades(const model_plan *plan, possible_upgrade list[MAX_UPGRADES])
{
    if (!plan)
        return 0;
    const system_description *description = &plan->job.system->state.description;
    size_t count = 0;
    for (int i = 0; i < description->tier_count; i++) {
        const tier_description *tier = &description->tiers[i];
        bool is_network = tier->topology == TOPOLOGY_FAT_TREE;
        bool has_via = tier->via.lanes > 0; /* a host link, such as PCIe, leads to the tier */
        list[count++] = (possible_upgrade){is_network && has_via ? &faster_nics : &faster_link, i};
        if (has_via)
            list[count++] = (possible_upgrade){&faster_host_link, i};
        if (is_network && plan->job.system->model.fabric.blocking)
            list[count++] = (possible_upgrade){&more_uplinks, i};
    }
    return count;
}

size_t model_plan_upgrade_count(const model_plan *plan)
{
    possible_upgrade list[MAX_UPGRADES];
    return list_upgrades(plan, list);
}

static model_status derive_upgraded(const model_system *base, possible_upgrade upgrade,
                                    model_system **upgraded, model_error *error)
{
    char names[MAX_CHANGES][128];
    model_override overrides[MAX_CHANGES];
    size_t count = 0;
    for (; count < MAX_CHANGES && upgrade.kind->keys[count]; count++) {
        (void)snprintf(names[count], sizeof names[count], "tiers.%s.%s",
                       base->state.tier_names[upgrade.tier], upgrade.kind->keys[count]);
        model_parameter now = MODEL_PARAMETER_INIT;
        model_status status = model_system_find_parameter(base, names[count], &now, error);
        if (status != MODEL_OK)
            return status;
        double value = upgrade.kind->doubles ? min(2 * now.value, now.maximum) : now.minimum;
        overrides[count] = (model_override){names[count], NULL, value};
    }
    return model_system_derive(base, overrides, count, upgraded, error);
}

model_status model_plan_upgrade(const model_plan *plan, size_t which, model_upgrade *upgrade,
                                model_error *error)
{
    possible_upgrade list[MAX_UPGRADES];
    if (which >= list_upgrades(plan, list) || !sized_is_valid(upgrade))
        return FAIL(error, MODEL_ERROR_ARGUMENT,
                    "a plan, an upgrade's index and an output are needed");
    possible_upgrade chosen = list[which];
    model_upgrade result = {
        .size = sizeof result, .change = chosen.kind->change, .tier = chosen.tier};
    model_system *upgraded = NULL;
    model_status status = derive_upgraded(plan->job.system, chosen, &upgraded, error);
    if (status != MODEL_OK)
        return status;
    training_job job = plan->job;
    job.system = upgraded;
    evaluation trial;
    ranked_layout start = plan->found.best[0];
    start.score.cost = evaluate(&job, &start.layout, &trial)->result.step_s;
    result.step_s = search_best_s(&job, &plan->given, start);
    model_system_close(upgraded);
    if (isnan(result.step_s))
        return FAIL_NO_MEMORY(error);
    (void)snprintf(result.name, sizeof result.name, "%s%s",
                   plan->job.system->state.tier_names[chosen.tier], chosen.kind->suffix);
    result.saving = 1 - result.step_s / plan->found.best[0].score.cost;
    sized_copy(upgrade, &result);
    return MODEL_OK;
}
