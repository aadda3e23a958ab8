/* Warnings for the keys that a user sets to no effect. Which keys those are is found by trial: the
 * system is built again with another value, and its answers are compared. So no list of the keys
 * that each topology or algorithm reads has to be kept in step with the model. */
#include "database/loader.h"
#include "database/names.h"
#include "error.h"
#include "same_answers.h"
#include "system.h"

#include <math.h>
#include <string.h>

/* Where a key applies, by a part of its name. The first that matches is given as the reason. */
static const struct {
    const char *name_part;
    const char *reason;
} reasons[] = {
    {"_launches", "it is for plans, and counts only where the host takes time to launch a kernel"},
    {"accelerator.", "it is for plans, and the accelerator lacks the peak that they need with it"},
    {"correction.curves", "library.correction is off"},
    {"library.correction", "the system has no correction curves"},
    {"largest_mtu", "it only limits what max_payload may be"},
    {"staging.", "it counts only where data is staged through host memory, as with peer_access or "
                 "gpudirect off"},
    {"root_efficiency",
     "it counts only in a network's `via` that limits the NIC, with through_root on"},
    {".via.",
     "a `via` is only a limit on the rate, and counts only where it is the narrowest link"},
    {"switch_latency", "only a fat-tree's link has switches; add their time to `latency`"},
    {"radix", "it only sizes the racks and pods of a fat-tree that states neither"},
    {"congestion_cost", "it counts only in a fat-tree with a background_load"},
    {"bond_efficiency", "it counts only with a `bond` of several ports"},
    {"static_routing_efficiency", "it counts only with `routing: static`"},
    {".link.transport.", "no algorithm or protocol that can run here pays that cost"},
    {"evidence.", "it counts only when evidence.basis is `measured`"},
    {"interval.", "no answer has the level of evidence, or the network, that it is for"},
};

static bool is_named(field_id id, const char *key)
{
    return strcmp(field_spec(id)->key, key) == 0;
}

/* One line may set several fields: a list of algorithms, or a key of a link that two tiers use. */
static void list_fields_set_with(const model_system *system, const provenance *set,
                                 field_list *fields)
{
    fields->count = 0;
    for (size_t i = 0; i < system->parameters.count; i++) {
        const provenance *other = provenance_of(&system->state, system->parameters.ids[i]);
        if (other->by && !other->file->is_stock && other->by->line == set->by->line &&
            strcmp(other->by->key, set->by->key) == 0 &&
            strcmp(other->file->label, set->file->label) == 0)
            fields->ids[fields->count++] = system->parameters.ids[i];
    }
}

/* A fit repeats its base's constants whether or not they count, and records its evidence and
 * that evidence's reach.
 * Presets and `calibrate topology` state all of a tier's wiring, with a source. A copy of the
 * database has sourced figures that only some systems need, and gives each a standing.
 * A line that the user adds to a calibration takes on the source of the whole file. */
static bool is_only_a_record(const draft *state, field_id id)
{
    const key_setting *set = provenance_of(state, id)->by;
    if (set->standing == MODEL_STANDING_FITTED || set->standing == MODEL_STANDING_TUNED)
        return strcmp(set->source, CALIBRATION_SOURCE) != 0 ||
               strstr(field_spec(id)->key, "correction") != NULL;
    bool is_wiring = id.section >= SECTION_TIERS && section_member(id.section) == TIER_ITSELF;
    bool is_reach = is_named(id, "interval.reach");
    return (set->standing == MODEL_STANDING_DERIVED && id.section == SECTION_SYSTEM) ||
           ((is_wiring || is_reach || set->standing != MODEL_STANDING_GIVEN) && *set->source);
}

static bool restates_old_values(const draft *state, const field_list *fields)
{
    for (const field_id *id = fields->ids; id < fields->ids + fields->count; id++)
        if (draft_value(state, *id) != provenance_of(state, *id)->prior)
            return false;
    return true;
}

/* The system with `value` in these fields or, for NaN, the values that they replaced. NULL if that
 * is no valid system. */
static model_system *with_value(const model_system *system, const field_list *fields, double value)
{
    model_system *copy = system_start(system);
    for (const field_id *id = fields->ids; copy && id < fields->ids + fields->count; id++)
        field_store(field_spec(*id), draft_section(&copy->state, id->section),
                    isnan(value) ? provenance_of(&system->state, *id)->prior : value);
    if (copy && system_build(copy, system, NULL))
        return copy;
    model_system_close(copy);
    return NULL;
}

/* A kernel's or an algorithm's costs are its own, but whether SHARP is switched on matters to NVLS
 * too. */
static system_pair pair_for(const model_system *system, const model_system *changed,
                            const field_list *fields)
{
    int kernel = fields->ids[0].section - SECTION_KERNELS + 1;
    int which = fields->ids[0].section - SECTION_ALGORITHMS;
    bool is_own =
        fields->count == 1 && which >= 0 && which < ALGORITHM_COUNT && which != ALGORITHM_SHARP;
    return (system_pair){system, changed, is_own ? 1U << which : ~0U,
                         kernel > 0 && kernel < KERNEL_COUNT ? (model_kernel)kernel
                                                             : MODEL_KERNEL_LIBRARY,
                         strstr(field_spec(fields->ids[0])->key, "interval.") != NULL};
}

/* A system that is not valid without a setting needs it. */
static bool setting_counts(const model_system *system, const field_list *fields)
{
    const draft *state = &system->state;
    field_id id = fields->ids[0];
    model_system *without = with_value(system, fields, NAN);
    system_pair pair = pair_for(system, without, fields);
    bool is_same = without && same_answers(&pair);
    if (is_same && field_spec(id)->type == FIELD_COUNT)
        is_same = same_answers_near(&pair, (int)provenance_of(state, id)->prior) &&
                  same_answers_near(&pair, (int)draft_value(state, id));
    /* The interval widens just past the most that was timed, which is usually a power of two. */
    for (int limit = 2; is_same && is_named(id, "interval.reach") && limit <= 4096; limit *= 2)
        is_same = same_answers_near(&pair, limit);
    model_system_close(without);
    return !is_same;
}

/* Whether a number would change an answer at an end of its range, or near the lower one. */
static bool other_value_counts(const model_system *system, const field_list *fields)
{
    const field *spec = field_spec(fields->ids[0]);
    const double values[] = {spec->maximum, spec->minimum, fmin(spec->minimum + 1, spec->maximum)};
    bool counts = false;
    for (size_t i = 0; spec->maximum > 0 && !counts && i < COUNT_OF(values); i++) {
        model_system *changed = with_value(system, fields, values[i]);
        system_pair pair = pair_for(system, changed, fields);
        counts = changed && !same_answers(&pair);
        model_system_close(changed);
    }
    return counts;
}

/* Plans are too slow to try. They read every figure of an accelerator that can run a job. */
static bool is_unused_by_plans(const accelerator_description *accelerator, field_id id)
{
    bool can_train = accelerator->bf16_flops_per_s > 0 || accelerator->fp16_flops_per_s > 0;
    if (field_spec(id)->quantity == MODEL_QUANTITY_FLOPS)
        return (is_named(id, "fp4") || is_named(id, "fp8")) && !can_train;
    bool counts_launches = strstr(field_spec(id)->key, "_launches") != NULL;
    return !can_train || (counts_launches && accelerator->training.host_s == 0) ||
           (is_named(id, "training.fp8_efficiency") && accelerator->fp8_flops_per_s == 0) ||
           (is_named(id, "training.fp4_efficiency") && accelerator->fp4_flops_per_s == 0);
}

/* A file describes hardware, so it may state a true figure that is not what limits the system. An
 * override asks what its value would change, so it is told when that is nothing. */
static bool is_unused(const model_system *system, const field_list *fields)
{
    const draft *state = &system->state;
    const system_description *description = &state->description;
    field_id id = fields->ids[0];
    if (restates_old_values(state, fields) || is_only_for_plans(id.section))
        return false;
    if (isnan(provenance_of(state, id)->prior)) /* a text, a shape or a matrix */
        return is_named(id, "correction.curves") && !description->library.is_corrected;
    if (id.section == SECTION_ACCELERATOR)
        return is_unused_by_plans(&description->accelerator, id);
    if (id.section == SECTION_SYSTEM && !is_named(id, "per_node") &&
        !is_named(id, "evidence.basis"))
        return description->evidence.basis != MODEL_EVIDENCE_MEASURED; /* it says what was timed */
    if (is_named(id, "correction"))
        return !*draft_text(state, SECTION_LIBRARY, "correction.curves");
    bool is_override = provenance_of(state, id)->by->line == 0;
    return !field_spec(id)->is_label && !setting_counts(system, fields) &&
           (is_override || !other_value_counts(system, fields));
}

static void append_reason(const draft *state, field_id id, model_error *warning)
{
    char name[NAME_CAPACITY];
    field_full_name(state, id, name);
    for (size_t i = 0; i < COUNT_OF(reasons); i++) {
        if (strstr(name, reasons[i].name_part)) {
            error_append(warning, "%s", reasons[i].reason);
            return;
        }
    }
    if (id.section < SECTION_PROTOCOLS || id.section >= SECTION_TIERS) {
        error_append(warning, "every time is the same without it, since no group depends on it or "
                              "something else is the limit");
        return;
    }
    const char *word = section_word(id.section);
    if (is_named(id, "use"))
        error_append(warning, "%s runs for the same groups either way, or for none", word);
    else if (draft_value(state, field_id_of(id.section, "use")) == USE_OFF)
        error_append(warning, "%s is switched off", word);
    else
        error_append(warning, "%s does not use it on these tiers (%s)", word, field_spec(id)->help);
}

bool model_system_parameter_warning(const model_system *system, size_t index, model_error *warning)
{
    if (index >= model_system_parameter_count(system))
        return false;
    const draft *state = &system->state;
    field_id id = system->parameters.ids[index];
    const provenance *set = provenance_of(state, id);
    if (!set->by || set->file->is_stock || is_only_a_record(state, id))
        return false;
    field_list fields;
    list_fields_set_with(system, set, &fields);
    if (memcmp(&id, fields.ids, sizeof id) != 0 || !is_unused(system, &fields))
        return false;
    error_set(warning, "%s changes nothing on %s: ", set->by->key, model_system_name(system));
    append_reason(state, id, warning);
    if (set->by->line)
        error_prefix(warning, "%s:%d: ", set->file->label, set->by->line);
    return true;
}
