#include "setting.h"

#include "enable_list.h"
#include "error.h"
#include "field_value.h"
#include "spelling.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static model_status check_format(const char *text, model_error *error)
{
    double version = 0;
    if (!text || model_parse_quantity(MODEL_QUANTITY_NUMBER, text, &version, NULL) != MODEL_OK ||
        version < 1)
        return REJECT(error, "must be %d", FORMAT_VERSION);
    if (version > FORMAT_VERSION)
        return REJECT(error, "%.20s is newer than this Flitwise reads, which is %d; upgrade it",
                      text, FORMAT_VERSION);
    return MODEL_OK;
}

static bool is_stock(const load_context *load)
{
    return load->file && load->file->is_stock;
}

void setting_record(load_context *load, field_id id, const setting *item, double prior)
{
    text_pool *texts = &load->state->texts;
    provenance *record = &load->state->provenances[id.section][id.field];
    if (strcmp(item->source, text_of(texts, load->last_source)) != 0)
        load->last_source = text_pool_add(texts, item->source);
    *record = (provenance){
        .origin = load->origin,
        .origin_key = text_pool_add(texts, item->key),
        .text = item->text ? text_pool_add(texts, item->text) : 0,
        .source = load->last_source,
        .prior_origin = *item->prior ? 0 : record->origin,
        .replaced_default = !*item->prior && !record->origin,
        .is_from_user = !is_stock(load),
        .line = item->line,
        .order = ++load->state->setting_count,
        .standing = item->standing,
        .prior = prior,
    };
}

/* A preset's measurements say less about a system that a user has changed. A change to a kernel
 * leaves the library's measurements as good as they were. */
static void downgrade_evidence(load_context *load, int section)
{
    if (!is_stock(load))
        load->state->last_change = load->state->setting_count;
    evidence_description *evidence = &load->state->description.evidence;
    if (is_stock(load) || section_software(section) || evidence->basis != MODEL_EVIDENCE_MEASURED)
        return;
    evidence->basis = MODEL_EVIDENCE_EXTRAPOLATED;
    setting downgrade = {"evidence.basis", "extrapolated",
                         .source = "the hardware or the library was changed", .prior = "",
                         .standing = MODEL_STANDING_DERIVED};
    setting_record(load, field_id_of(SECTION_SYSTEM, downgrade.key), &downgrade, NAN);
}

/* Whether a change to the field can change the time of a collective. */
static bool bears_on_times(const draft *state, field_id id)
{
    const field *spec = field_spec(id);
    if (id.section == SECTION_SYSTEM)
        return strcmp(spec->key, "per_node") == 0;
    if (id.section == SECTION_LIBRARY && strstr(spec->key, "correction") == spec->key)
        return *draft_text(state, SECTION_LIBRARY, "correction.curves") != '\0';
    return id.section != SECTION_ACCELERATOR && !is_only_for_plans(id.section) &&
           spec->type != FIELD_TEXT && strcmp(spec->key, "kind") != 0 &&
           strstr(spec->key, "interval.") != spec->key;
}

/* Refuses a key that the tier's topology lacks. The first key under `via` creates that link. */
static model_status require_field(const load_context *load, field_id id)
{
    if (draft_has_field(load->state, id))
        return MODEL_OK;
    tier_description *tier = &load->state->description.tiers[section_tier(id.section)];
    if (section_member(id.section) != TIER_VIA || !topology_has_via(tier->topology))
        return REJECT(load->error, "does not apply to a %s", topology_words[tier->topology]);
    draft_reset_section(load->state, id.section);
    return MODEL_OK;
}

/* Checks a setting that names another entry, such as `link: ib-ndr`, for the caller to load. */
static model_status request_load(load_context *load, field_id id, const char *name)
{
    if (!name || !*name)
        return REJECT(load->error, "needs a name or a path");
    if (id.section == SECTION_SYSTEM && !load->file)
        return REJECT(load->error, "belongs in a file; open that system instead");
    bool is_via = id.section >= SECTION_TIERS && section_member(id.section) == TIER_VIA;
    if (is_via && same_word(name, "none")) {
        draft_remove_via(load->state, section_tier(id.section));
        return MODEL_OK;
    }
    if (id.section != SECTION_SYSTEM && !is_only_for_plans(id.section))
        downgrade_evidence(load, id.section);
    load->section_to_load = id.section;
    return require_field(load, id);
}

/* A file that gives both `rate` and `signalling` must agree with itself. The rate is applied
 * later, so `replaced_bytes_per_s` is what the signalling gave. */
static model_status check_rates_agree(const load_context *load, field_id id,
                                      double replaced_bytes_per_s)
{
    static const double tolerance = 0.005; /* a data sheet's 63 GB/s is 63.015 */
    double stated_bytes_per_s =
        field_number(field_spec(id), draft_section(load->state, id.section));
    if (draft_provenance(load->state, id.section, "signalling")->origin != load->origin ||
        fabs(stated_bytes_per_s / replaced_bytes_per_s - 1) <= tolerance)
        return MODEL_OK;
    return REJECT(load->error,
                  "disagrees with lanes x signalling x encoding, which is %.0f Mb/s; "
                  "give the rate or the signalling",
                  replaced_bytes_per_s * 8 / 1e6);
}

static model_status set_value(load_context *load, field_id id, const setting *item)
{
    const field *spec = field_spec(id);
    void *section = draft_section(load->state, id.section);
    const system_description *description = &load->state->description;
    unsigned char old_description[sizeof *description];
    memcpy(old_description, description, sizeof old_description);
    double prior = field_raw(spec, section);
    model_status status = item->text ? field_set_text(spec, section, item->text, load->error)
                                     : field_set_number(spec, section, item->number, load->error);
    if (status == MODEL_OK && spec->type == FIELD_LINK_RATE)
        status = check_rates_agree(load, id, prior);
    if (status == MODEL_OK && *item->prior)
        status = field_parse_number(spec, item->prior, &prior, load->error);
    if (status != MODEL_OK)
        return status;
    setting_record(load, id, item, prior);
    if (item->stage == STAGE_ADD_TIERS)
        draft_drop_inapplicable(load->state, section_tier(id.section));
    bool has_changed =
        spec->type == FIELD_TEXT ||
        memcmp(old_description, (const unsigned char *)description, sizeof old_description) != 0;
    if (has_changed && bears_on_times(load->state, id))
        downgrade_evidence(load, id.section);
    return MODEL_OK;
}

static model_status set_field(load_context *load, field_id id, const setting *item)
{
    int *line = &load->line_of[id.section][id.field];
    if (*line)
        return REJECT(load->error, "is already set on line %d", *line);
    *line = item->line;
    if (field_spec(id)->type == FIELD_FORMAT)
        return check_format(item->text, load->error);
    if (field_spec(id)->type == FIELD_EXTENDS)
        return request_load(load, id, item->text);
    /* The migration undoes a stock value with this word, since no number can unset a limit. */
    if (is_stock(load) && same_word(item->text, "default")) {
        draft_reset_field(load->state, id);
        return MODEL_OK;
    }
    model_status status = require_field(load, id);
    return status == MODEL_OK ? set_value(load, id, item) : status;
}

static model_status apply_enable_list(load_context *load, model_vocabulary kind,
                                      const setting *item)
{
    const char *uses[SECTION_TIERS] = {NULL};
    model_status status = enable_list_parse(kind, item->text ? item->text : "", uses, load->error);
    for (int section = 0; status == MODEL_OK && section < SECTION_TIERS; section++) {
        setting expanded = *item;
        expanded.text = uses[section];
        if (expanded.text)
            status = set_field(load, field_id_of(section, "use"), &expanded);
    }
    return status;
}

/* Splits "tiers.NAME.rest" or "NAME.rest": copies NAME to `tier`, and returns the rest. */
static const char *split_tier_name(const char *name, char *tier)
{
    const char *rest = split_name(name, tier);
    return same_word(tier, "tiers") ? split_name(rest, tier) : rest;
}

static model_status add_tier_if_new(load_context *load, const char *name)
{
    static const char *const reserved[] = {"library",  "accelerator", "algorithms", "protocols",
                                           "evidence", "tiers",       NULL};
    char tier[NAME_CAPACITY];
    if (!same_word(split_tier_name(name, tier), "topology") || find_tier(load->state, tier) >= 0)
        return MODEL_OK;
    if (!*tier || strlen(tier) >= TIER_NAME_CAPACITY || find_word(tier, reserved, "", NULL) >= 0)
        return REJECT(load->error, "\"%s\" is too long for a tier's name, or is a key", tier);
    if (load->state->description.tier_count == MODEL_MAX_TIERS)
        return REJECT(load->error, "a system has at most %d tiers", MODEL_MAX_TIERS);
    draft_add_tier(load->state, tier);
    return MODEL_OK;
}

/* The tier named by "tiers.NAME" or "NAME" with no key after it; otherwise -1. */
static int tier_named_alone(const draft *state, const char *name)
{
    char tier[NAME_CAPACITY];
    return *split_tier_name(name, tier) ? -1 : find_tier(state, tier);
}

static model_status remove_tier(load_context *load, int tier, const setting *item)
{
    if (item->stage != STAGE_REMOVE_TIERS)
        return REJECT(load->error,
                      "a tier takes keys, such as `link: ib-ndr`, or `none` to remove it");
    draft_remove_tier(load->state, tier);
    downgrade_evidence(load, SECTION_SYSTEM);
    return MODEL_OK;
}

model_status setting_apply(load_context *load, const setting *item)
{
    load->section_to_load = -1;
    char name[2 * NAME_CAPACITY];
    (void)snprintf(name, sizeof name, "%s%.*s", load->prefix, NAME_CAPACITY - 1, item->key);
    model_status status = item->stage == STAGE_ADD_TIERS ? add_tier_if_new(load, name) : MODEL_OK;
    if (status != MODEL_OK)
        return status;
    field_id id;
    model_vocabulary kind;
    if (find_field_by_name(load->state, name, &id)) {
        status = set_field(load, id, item);
    } else if (is_enable_list(name, &kind)) {
        status = apply_enable_list(load, kind, item);
    } else if (tier_named_alone(load->state, name) >= 0) {
        status = remove_tier(load, tier_named_alone(load->state, name), item);
    } else {
        explain_unknown_name(load->state, name, load->prefix, load->error);
        return MODEL_ERROR_DESCRIPTION;
    }
    if (status != MODEL_OK)
        error_prefix(load->error, "%.100s: ", item->key);
    return status;
}
