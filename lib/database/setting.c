#include "setting.h"

#include "error.h"
#include "field_value.h"
#include "loader.h"
#include "spelling.h"
#include "switch_list.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define BAD(error, ...) FAIL(error, MODEL_ERROR_DESCRIPTION, __VA_ARGS__)

static model_status check_format(const char *text, model_error *error)
{
    double version = 0;
    if (!text || model_parse_quantity(MODEL_QUANTITY_NUMBER, text, &version, NULL) != MODEL_OK ||
        version < 1)
        return BAD(error, "must be %d", FORMAT_VERSION);
    if (version > FORMAT_VERSION)
        return BAD(error, "%.20s is newer than this Flitwise reads, which is %d; upgrade it", text,
                   FORMAT_VERSION);
    return MODEL_OK;
}

void setting_record(batch *from, slot place, const setting *item, double prior)
{
    text_pool *texts = &from->state->texts;
    provenance *kept = &from->state->settings[place.section][place.field];
    if (strcmp(item->source, text_of(texts, from->last_source)) != 0)
        from->last_source = text_pool_add(texts, item->source);
    text_id replaced_origin = kept->origin ? kept->origin : text_pool_add(texts, "default");
    *kept = (provenance){
        .origin = from->origin,
        .origin_key = text_pool_add(texts, item->key),
        .text = item->text ? text_pool_add(texts, item->text) : 0,
        .source = from->last_source,
        .prior_origin = *item->prior ? 0 : replaced_origin,
        .line = item->line,
        .order = ++from->state->settings_made,
        .standing = item->standing,
        .prior = prior,
    };
}

/* The measurements behind a preset were not of hardware that a user has changed. */
static void note_changed_hardware(batch *from)
{
    evidence_description *evidence = &from->state->description.evidence;
    if ((from->file && from->file->is_stock) || evidence->basis != MODEL_EVIDENCE_MEASURED)
        return;
    evidence->basis = MODEL_EVIDENCE_EXTRAPOLATED;
    setting downgrade = {"evidence.basis", "extrapolated", .source = "the hardware was changed",
                         .prior = "", .standing = MODEL_STANDING_DERIVED};
    setting_record(from, slot_named(SECTION_SYSTEM, downgrade.key), &downgrade, NAN);
}

static model_status set_part(batch *from, int section, const char *name)
{
    draft *state = from->state;
    if (!name || !*name)
        return BAD(from->error, "needs a name or a path");
    if (section == SECTION_SYSTEM && !from->file)
        return BAD(from->error, "belongs in a file; open that system instead");
    if (section >= SECTION_TIERS && section_member(section) == TIER_VIA) {
        topology wiring = state->description.tiers[section_tier(section)].topology;
        if (same_word(name, "none")) {
            draft_remove_via(state, section_tier(section));
            return MODEL_OK;
        }
        if (!topology_has_via(wiring))
            return BAD(from->error, "does not apply to a %s", topology_words[wiring]);
    }
    if (section != SECTION_SYSTEM)
        note_changed_hardware(from);
    return load_entry(state, section, name, from->file, from->error);
}

/* A rate is applied last, so the one that it replaced is what a signalling beside it gave. */
static model_status check_rates_agree(const batch *from, slot place, double replaced_bytes_per_s)
{
    static const double rounding = 0.005; /* a data sheet's 63 GB/s is 63.015 */
    double stated_bytes_per_s =
        field_number(slot_field(place), draft_section(from->state, place.section));
    if (draft_setting(from->state, place.section, "signalling")->origin != from->origin ||
        fabs(stated_bytes_per_s / replaced_bytes_per_s - 1) <= rounding)
        return MODEL_OK;
    return BAD(from->error,
               "disagrees with lanes x signalling x encoding, which is %.0f Mb/s; give the rate or "
               "the signalling",
               replaced_bytes_per_s * 8 / 1e6);
}

static model_status set_value(batch *from, slot place, const setting *item)
{
    const field *spec = slot_field(place);
    void *section = draft_section(from->state, place.section);
    const system_description *description = &from->state->description;
    int former_per_node = description->per_node;
    unsigned char former_tiers[sizeof description->tiers];
    memcpy(former_tiers, description->tiers, sizeof former_tiers);
    double prior = field_number(spec, section);
    model_status status = item->text ? field_set_text(spec, section, item->text, from->error)
                                     : field_set_number(spec, section, item->number, from->error);
    if (status == MODEL_OK && spec->type == FIELD_LINK_RATE)
        status = check_rates_agree(from, place, prior);
    if (status == MODEL_OK && *item->prior)
        status = field_parse_number(spec, item->prior, &prior, from->error);
    if (status != MODEL_OK)
        return status;
    setting_record(from, place, item, prior);
    if (item->stage == STAGE_ADD_TIERS)
        draft_drop_inapplicable(from->state, section_tier(place.section));
    if (former_per_node != description->per_node ||
        memcmp(former_tiers, (const unsigned char *)description->tiers, sizeof former_tiers) != 0)
        note_changed_hardware(from);
    return MODEL_OK;
}

/* A key under `via` gives a tier that link, if it can have one. */
static model_status ensure_slot(const batch *from, slot place)
{
    if (draft_has_slot(from->state, place))
        return MODEL_OK;
    tier_description *tier = &from->state->description.tiers[section_tier(place.section)];
    if (section_member(place.section) != TIER_VIA || !topology_has_via(tier->topology))
        return BAD(from->error, "does not apply to a %s", topology_words[tier->topology]);
    draft_reset_section(from->state, place.section);
    return MODEL_OK;
}

static model_status set_slot(batch *from, slot place, const setting *item)
{
    int *line = &from->line_of[place.section][place.field];
    if (*line)
        return BAD(from->error, "is already set on line %d", *line);
    *line = item->line;
    switch (slot_field(place)->type) {
    case FIELD_FORMAT:
        return check_format(item->text, from->error);
    case FIELD_EXTENDS:
        return set_part(from, place.section, item->text);
    default:
        return ensure_slot(from, place) == MODEL_OK ? set_value(from, place, item)
                                                    : MODEL_ERROR_DESCRIPTION;
    }
}

static model_status set_switches(batch *from, model_vocabulary kind, const setting *item)
{
    const char *uses[SECTION_TIERS] = {NULL};
    model_status status = switch_list_parse(kind, item->text ? item->text : "", uses, from->error);
    for (int section = 0; status == MODEL_OK && section < SECTION_TIERS; section++) {
        setting one = *item;
        one.text = uses[section];
        if (one.text)
            status = set_slot(from, slot_named(section, "use"), &one);
    }
    return status;
}

/* Splits "tiers.NAME.rest" or "NAME.rest"; returns the rest. */
static const char *split_tier_name(const char *name, char *tier)
{
    const char *rest = split_name(name, tier);
    return same_word(tier, "tiers") ? split_name(rest, tier) : rest;
}

static bool is_reserved(const char *name)
{
    static const char *const words[] = {"library",  "accelerator", "algorithms", "protocols",
                                        "evidence", "tiers",       NULL};
    return find_word(name, words, "", NULL) >= 0;
}

static model_status add_tier_if_new(batch *from, const char *name)
{
    char tier[NAME_CAPACITY];
    if (!same_word(split_tier_name(name, tier), "topology") || find_tier(from->state, tier) >= 0)
        return MODEL_OK;
    if (!*tier || strlen(tier) >= TIER_NAME_CAPACITY || is_reserved(tier))
        return BAD(from->error, "\"%s\" is too long for a tier's name, or is a key", tier);
    if (from->state->description.tier_count == MODEL_MAX_TIERS)
        return BAD(from->error, "a system has at most %d tiers", MODEL_MAX_TIERS);
    draft_add_tier(from->state, tier);
    return MODEL_OK;
}

/* The tier that a name stands for as a whole; -1 if none. */
static int whole_tier(const draft *state, const char *name)
{
    char tier[NAME_CAPACITY];
    return *split_tier_name(name, tier) ? -1 : find_tier(state, tier);
}

static model_status remove_tier(batch *from, int tier, const setting *item)
{
    if (item->stage != STAGE_REMOVE_TIERS)
        return BAD(from->error,
                   "a tier takes keys, such as `link: ib-ndr`, or `none` to remove it");
    draft_remove_tier(from->state, tier);
    note_changed_hardware(from);
    return MODEL_OK;
}

model_status setting_apply(batch *from, const setting *item)
{
    char name[2 * NAME_CAPACITY];
    (void)snprintf(name, sizeof name, "%s%.*s", from->prefix, NAME_CAPACITY - 1, item->key);
    model_status status = item->stage == STAGE_ADD_TIERS ? add_tier_if_new(from, name) : MODEL_OK;
    if (status != MODEL_OK)
        return status;
    slot place;
    model_vocabulary kind;
    if (find_slot(from->state, name, &place)) {
        status = set_slot(from, place, item);
    } else if (is_switch_list(name, &kind)) {
        status = set_switches(from, kind, item);
    } else if (whole_tier(from->state, name) >= 0) {
        status = remove_tier(from, whole_tier(from->state, name), item);
    } else {
        explain_unknown_name(from->state, name, from->prefix, from->error);
        return MODEL_ERROR_DESCRIPTION;
    }
    if (status != MODEL_OK)
        error_prepend(from->error, "%.100s: ", item->key);
    return status;
}
