#include "setting.h"

#include "error.h"
#include "spelling.h"

#include <math.h>
#include <string.h>

void record_provenance(const load_context *load, field_id id, const key_setting *item, double prior)
{
    provenance *set = &load->state->provenances[id.section][id.field];
    *set = (provenance){item, load->file, set->file, prior, ++load->state->last_order};
}

/* A preset's measurements say less about a system that a user has changed. A change to a kernel
 * leaves the library's measurements as good as they were. */
void downgrade_evidence(const load_context *load, int section)
{
    static const key_setting downgrade = {"evidence.basis", "extrapolated",
                                          .source = "the hardware or the library was changed",
                                          .standing = MODEL_STANDING_DERIVED};
    if (load->file->is_stock)
        return;
    load->state->change_order = load->state->last_order;
    evidence_description *evidence = &load->state->description.evidence;
    if (is_software(section) || evidence->basis != MODEL_EVIDENCE_MEASURED)
        return;
    evidence->basis = MODEL_EVIDENCE_EXTRAPOLATED;
    record_provenance(load, field_id_of(SECTION_SYSTEM, downgrade.key), &downgrade, NAN);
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

bool check_not_repeated(const load_context *load, field_id id)
{
    const provenance *set = provenance_of(load->state, id);
    return set->file != load->file || !set->by->line ||
           error_set(load->error, "is already set on line %d", set->by->line);
}

static bool topology_has_via(int wiring)
{
    return wiring == TOPOLOGY_FAT_TREE || wiring == TOPOLOGY_GRAPH;
}

bool require_field(const load_context *load, field_id id)
{
    if (draft_has_field(load->state, id))
        return true;
    int wiring = load->state->description.tiers[section_tier(id.section)].topology;
    if (section_member(id.section) != TIER_VIA || !topology_has_via(wiring))
        return error_set(load->error, "does not apply to a %s", topology_words[wiring]);
    draft_reset_sections(load->state, id.section, id.section + 1);
    return true;
}

/* After a tier's topology has changed, resets the keys that the new one does not have. */
static void drop_inapplicable_keys(draft *state, int section)
{
    for (field_id id = {(unsigned char)section, 0}; field_spec(id)->key; id.field++)
        if (!draft_has_field(state, id))
            draft_reset_field(state, id);
    if (!topology_has_via(state->description.tiers[section_tier(section)].topology))
        draft_remove_via(state, section_tier(section));
}

static bool check_format(const char *text, model_error *error)
{
    double version = 0;
    if (model_parse_quantity(MODEL_QUANTITY_NUMBER, text, &version, NULL) != MODEL_OK ||
        version < 1)
        return error_set(error, "must be %d", FORMAT_VERSION);
    return version <= FORMAT_VERSION ||
           error_set(error, "%.20s is newer than this Flitwise reads, which is %d; upgrade it",
                     text, FORMAT_VERSION);
}

/* A file that gives both `rate` and `signalling` must agree with itself. The rate is applied
 * later, so `replaced_bytes_per_s` is what the signalling gave. */
static bool check_rates_agree(const load_context *load, field_id id, double replaced_bytes_per_s)
{
    static const double tolerance = 0.005; /* a data sheet's 63 GB/s is 63.015 */
    if (draft_provenance(load->state, id.section, "signalling")->file != load->file ||
        fabs(draft_value(load->state, id) / replaced_bytes_per_s - 1) <= tolerance)
        return true;
    return error_set(load->error,
                     "disagrees with lanes x signalling x encoding, which is %.0f Mb/s; "
                     "give the rate or the signalling",
                     replaced_bytes_per_s * 8 / 1e6);
}

/* `text` is the setting's own, unless that is a list which stands for several values. */
static bool set_value(const load_context *load, field_id id, const key_setting *item,
                      const char *text)
{
    const field *spec = field_spec(id);
    void *section = draft_section(load->state, id.section);
    const void *description = &load->state->description;
    unsigned char before[sizeof(system_description)];
    memcpy(before, description, sizeof before);
    double prior = field_value(spec, section);
    bool is_set = text ? field_set_text(spec, section, text, load->error)
                       : field_set_number(spec, section, item->number, load->error);
    if (!is_set || (spec->type == FIELD_LINK_RATE && !check_rates_agree(load, id, prior)) ||
        (item->prior && !field_parse_number(spec, item->prior, &prior, load->error)))
        return false;
    record_provenance(load, id, item, prior);
    bool has_changed = spec->type == FIELD_TEXT || memcmp(before, description, sizeof before) != 0;
    if (has_changed && bears_on_times(load->state, id))
        downgrade_evidence(load, id.section);
    if (spec->words == topology_words)
        drop_inapplicable_keys(load->state, id.section);
    return true;
}

bool set_field(const load_context *load, field_id id, const key_setting *item)
{
    if (field_spec(id)->type == FIELD_FORMAT) {
        record_provenance(load, id, item, NAN);
        return check_format(item->text, load->error);
    }
    const document *set_in = provenance_of(load->state, id)->file;
    if (load->file->is_migration &&
        (!draft_has_field(load->state, id) || (set_in && !set_in->is_stock)))
        return true; /* the migration adds no link, and leaves the user's own values alone */
    /* It undoes a stock value with this word, since no number can unset a limit. */
    if (load->file->is_migration && same_word(item->text, "default")) {
        draft_reset_field(load->state, id);
        return true;
    }
    return require_field(load, id) && set_value(load, id, item, item->text);
}

/* As in NCCL, a list of algorithms leaves all-to-all and point-to-point transfers alone. */
static void switch_all_off(model_vocabulary kind, const char **uses)
{
    for (int value = 1; model_word(kind, value); value++) {
        int section = find_library_section(model_word(kind, value)); /* -1 for a kernel's own */
        if (section >= 0 &&
            (section < SECTION_ALGORITHMS ||
             algorithms[section_index(section)].usual_patterns & ~(PATTERN_ALL_PAIRS | SENDS)))
            uses[section] = "off";
    }
}

/* Sets `uses[section]` to "on" or "off" for each algorithm or protocol that the list changes. */
static bool parse_enable_list(model_vocabulary kind, const char *text, const char **uses,
                              model_error *error)
{
    if (strchr(text, ':'))
        return error_set(error,
                         "one list serves every operation; force a choice in the query instead");
    text += strspn(text, "[ ");
    bool excludes = *text == '^';
    if (!excludes)
        switch_all_off(kind, uses);
    int count = 0;
    text += excludes;
    for (char word[LIST_WORD_CAPACITY]; next_list_word(&text, word); count++) {
        int value;
        if (model_parse_word(kind, word + (excludes && *word == '^'), &value, error) != MODEL_OK)
            return false;
        int section = find_library_section(model_word(kind, value));
        if (section < 0)
            return value ? error_set(error, "%s belongs to a kernel, and not to the library", word)
                         : error_set(error, "leave the key out to mean auto");
        uses[section] = excludes ? "off" : "on";
    }
    return count || error_set(error, "list those to use, or after ^ those not to use");
}

bool set_enable_list(const load_context *load, model_vocabulary kind, const key_setting *item)
{
    const char *uses[SECTION_TIERS] = {NULL};
    bool ok = parse_enable_list(kind, item->text ? item->text : "", uses, load->error);
    for (int section = SECTION_PROTOCOLS; ok && section < SECTION_TIERS; section++) {
        field_id use = field_id_of(section, "use");
        if (uses[section])
            ok = check_not_repeated(load, use) && set_value(load, use, item, uses[section]);
    }
    return ok;
}
