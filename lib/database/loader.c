#include "loader.h"

#include "entry_file.h"
#include "error.h"
#include "models/arithmetic.h"
#include "names.h"
#include "spelling.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* A file, or one call's overrides, as it is applied to a draft. */
typedef struct load_context {
    draft *state;
    const document *file;
    int section; /* the one that the file fills, whose prefix its keys lack */
    model_error *error;
} load_context;

/* ---- One field ------------------------------------------------------------------------------ */

static void record_provenance(const load_context *load, field_id id, const key_setting *item,
                              double prior)
{
    provenance *set = &load->state->provenances[id.section][id.field];
    *set = (provenance){item, load->file, set->file, prior, ++load->state->last_order};
}

/* A preset's measurements say less about a system that a user has changed. A change to a kernel
 * leaves the library's measurements as good as they were. */
static void downgrade_evidence(const load_context *load, int section)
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

static bool check_not_repeated(const load_context *load, field_id id)
{
    const provenance *set = provenance_of(load->state, id);
    return set->file != load->file || !set->by->line ||
           error_set(load->error, "is already set on line %d", set->by->line);
}

static bool topology_has_via(int wiring)
{
    return wiring == TOPOLOGY_FAT_TREE || wiring == TOPOLOGY_GRAPH;
}

/* Refuses a key that the tier's topology lacks. The first key under `via` creates that link. */
static bool require_field(const load_context *load, field_id id)
{
    if (draft_has_field(load->state, id))
        return true;
    int wiring = load->state->description.tiers[section_tier(id.section)].topology;
    if (section_member(id.section) != TIER_VIA || !topology_has_via(wiring))
        return error_set(load->error, "does not apply to a %s tier", topology_words[wiring]);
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
        return error_set(error, "must be %d, the version of the file format", FORMAT_VERSION);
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

/* Takes any field but an `extends`. */
static bool set_field(const load_context *load, field_id id, const key_setting *item)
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

/* ---- Lists of algorithms and protocols ------------------------------------------------------ */

/* Gives a bit for each value of the vocabulary that the list names. */
static bool parse_enable_list(model_vocabulary kind, const char *text, bool excludes,
                              unsigned *listed, model_error *error)
{
    if (strchr(text, ':'))
        return error_set(error, "one list serves every operation; to choose for one, set the "
                                "query's algorithm or protocol");
    for (char word[LIST_WORD_CAPACITY]; next_list_word(&text, word);) {
        int value;
        if (model_parse_word(kind, word + (excludes && *word == '^'), &value, error) != MODEL_OK)
            return false;
        if (!value)
            return error_set(error,
                             "auto cannot be listed; leave the key out, and the cheapest is used");
        if (find_library_section(model_word(kind, value)) < 0)
            return error_set(error, "%s belongs to a kernel, and not to the library", word);
        *listed |= 1U << value;
    }
    return *listed ||
           error_set(error, "is empty; list those to use, or write ^ and those to switch off");
}

/* As in NCCL, a list of algorithms leaves all-to-all and point-to-point transfers alone. */
static bool is_off_unless_listed(int section)
{
    return section < SECTION_ALGORITHMS ||
           algorithms[section_index(section)].usual_patterns & ~(PATTERN_ALL_PAIRS | SENDS);
}

/* Applies `algorithms: [ring, tree]` or `protocols: ^ll`, which read as NCCL_ALGO and NCCL_PROTO
 * do. `kind` is the vocabulary of one or the other. */
static bool set_enable_list(const load_context *load, model_vocabulary kind,
                            const key_setting *item)
{
    const char *text = item->text ? item->text + strspn(item->text, "[ ") : "";
    bool excludes = *text == '^';
    unsigned listed = 0;
    bool ok = parse_enable_list(kind, text + excludes, excludes, &listed, load->error);
    for (int value = 1; ok && model_word(kind, value); value++) {
        int section = find_library_section(model_word(kind, value)); /* -1 for a kernel's own */
        bool is_listed = has_bit(listed, value);
        if (section < 0 || (!is_listed && (excludes || !is_off_unless_listed(section))))
            continue;
        field_id use = field_id_of(section, "use");
        ok = check_not_repeated(load, use) &&
             set_value(load, use, item, is_listed && !excludes ? "on" : "off");
    }
    return ok;
}

/* ---- The settings of a file ----------------------------------------------------------------- */

/* Settings are applied stage by stage, so that their order in a file does not matter. */
enum {
    STAGE_FORMAT,
    STAGE_EXTENDS,
    STAGE_REMOVE_TIERS,
    STAGE_ADD_TIERS,
    STAGE_PARTS,
    STAGE_ENABLE_LISTS,
    STAGE_VALUES,
    STAGE_RATES,    /* after the lanes and encoding, which turn a rate into a signalling */
    STAGE_EVIDENCE, /* last, since changing the hardware downgrades the evidence */
    STAGE_COUNT
};

static int stage_of(const key_setting *item)
{
    const char *key = item->key;
    const char *last = last_word_of(key);
    if (same_word(last, "format"))
        return STAGE_FORMAT;
    if (same_word(last, "extends"))
        return last == key ? STAGE_EXTENDS : STAGE_PARTS;
    if (same_word(last, "topology"))
        return STAGE_ADD_TIERS;
    if (same_word(last, "link") || same_word(last, "via") || same_word(key, "library") ||
        same_word(key, "accelerator") || after_word(key, "frameworks") == last ||
        after_word(key, "kernels") == last || after_word(key, "engines") == last)
        return STAGE_PARTS;
    if (same_word(last, "algorithms") || same_word(last, "protocols"))
        return STAGE_ENABLE_LISTS;
    if (item->text && same_word(item->text, "none"))
        return STAGE_REMOVE_TIERS;
    if (same_word(last, "rate"))
        return STAGE_RATES;
    return same_word(last, "basis") || same_word(last, "timed") ? STAGE_EVIDENCE : STAGE_VALUES;
}

/* A name such as "tiers.spine.topology" makes that tier, if there is none. */
static bool add_tier_if_new(const load_context *load, const char *name)
{
    static const char *const reserved[] = {"library",  "accelerator", "algorithms", "protocols",
                                           "evidence", "tiers",       NULL};
    const char *key;
    if (find_tier(load->state, name, &key) >= 0 || !same_word(key, "topology"))
        return true;
    name = without_word(name, "tiers");
    char tier[NAME_CAPACITY];
    (void)snprintf(tier, sizeof tier, "%.*s", (int)strcspn(name, "."), name);
    if (!*tier || strlen(tier) >= TIER_NAME_CAPACITY || word_index(tier, reserved) >= 0)
        return error_set(load->error,
                         "\"%s\" cannot name a tier: it is too long, or is already a key", tier);
    if (load->state->description.tier_count == MODEL_MAX_TIERS)
        return error_set(load->error, "a system has at most %d tiers", MODEL_MAX_TIERS);
    draft_add_tier(load->state, tier);
    return true;
}

static bool remove_tier(const load_context *load, int tier, const key_setting *item)
{
    if (item->stage != STAGE_REMOVE_TIERS)
        return error_set(load->error,
                         "a tier takes keys, such as `link: ib-ndr`, or `none` to remove it");
    draft_remove_tier(load->state, tier);
    downgrade_evidence(load, SECTION_SYSTEM);
    return true;
}

/* Applies a setting that names another entry, such as `extends: dgx-h100` or `link: ib-ndr`. */
static bool load_named_entry(const load_context *load, field_id id, const key_setting *item)
{
    if (!item->text || !*item->text)
        return error_set(load->error, "needs a name or a path");
    if (id.section == SECTION_SYSTEM && !item->line)
        return error_set(load->error,
                         "belongs in a file, and not in an override; open that system instead");
    bool is_via = id.section >= SECTION_TIERS && section_member(id.section) == TIER_VIA;
    if (is_via && same_word(item->text, "none")) {
        draft_remove_via(load->state, section_tier(id.section));
    } else {
        if (id.section != SECTION_SYSTEM && !is_only_for_plans(id.section))
            downgrade_evidence(load, id.section);
        const document *parent = item->line ? load->file : NULL;
        if (!require_field(load, id) ||
            !load_entry(load->state, id.section, item->text, parent, load->error))
            return false;
    }
    record_provenance(load, id, item, NAN);
    return true;
}

static bool apply_setting(const load_context *load, const key_setting *item)
{
    char name[2 * NAME_CAPACITY];
    char *key = section_prefix(load->state, load->section, name);
    *stpncpy(key, item->key, NAME_CAPACITY - 1) = '\0';
    if (item->stage == STAGE_ADD_TIERS && !add_tier_if_new(load, name))
        return false;
    field_id id;
    const char *tier_key;
    int tier = find_tier(load->state, name, &tier_key);
    bool ok;
    if (find_field_by_name(load->state, load->section, name, &id)) {
        ok = check_not_repeated(load, id) &&
             (field_spec(id)->type == FIELD_EXTENDS ? load_named_entry(load, id, item)
                                                    : set_field(load, id, item));
    } else if (same_word(without_word(name, "library"), "algorithms")) {
        ok = set_enable_list(load, MODEL_WORDS_ALGORITHM, item);
    } else if (same_word(without_word(name, "library"), "protocols")) {
        ok = set_enable_list(load, MODEL_WORDS_PROTOCOL, item);
    } else if (tier >= 0 && !*tier_key) {
        ok = remove_tier(load, tier, item);
    } else {
        *key = '\0';
        return error_unknown_name(load->state, name, item->key, load->error);
    }
    return ok || error_prefix(load->error, "%.100s: ", item->key);
}

static bool apply_all(const load_context *load)
{
    for (key_setting *item = load->file->first; item; item = item->next)
        item->stage = stage_of(item);
    for (int stage = 0; stage < STAGE_COUNT; stage++)
        for (const key_setting *item = load->file->first; item; item = item->next)
            if (item->stage == stage && !apply_setting(load, item))
                return item->line &&
                       error_prefix(load->error, "%s:%d: ", load->file->label, item->line);
    return true;
}

/* ---- Whole entries -------------------------------------------------------------------------- */

/* An entry that states no name is named after its file, and not after what it extends. */
static void name_after_file(const load_context *load, document *file)
{
    const char *slash = strrchr(file->label, '/');
    char stem[NAME_CAPACITY];
    (void)snprintf(stem, sizeof stem, "%s", slash ? slash + 1 : file->label);
    char *suffix = strrchr(stem, '.');
    if (suffix && file->real_path)
        *suffix = '\0';
    file->default_name =
        (key_setting){"name", arena_text(&load->state->memory, stem), .source = ""};
    record_provenance(load, field_id_of(load->section, "name"), &file->default_name, NAN);
}

/* A calibration corrects the formulas and the stock values of the release that wrote it, and a
 * migration brings both back. Flitwise 0.1 recorded no version, but always wrote both of the marks
 * below. Either is enough, since users edit their files. */
static bool needs_migration(const document *system_file)
{
    bool is_calibration = false;
    for (const key_setting *item = system_file->first; item; item = item->next) {
        if (same_word(item->key, "flitwise_version"))
            return false;
        is_calibration |=
            strcmp(item->source, CALIBRATION_SOURCE) == 0 ||
            (item->standing == MODEL_STANDING_FITTED && same_word(item->key, "library.correction"));
    }
    return is_calibration;
}

/* Applies one group of the migration's lines to a section. A group is named for a stock entry, such
 * as "links/pcie4", or is "neutral." and a kind of section. */
static bool migrate(const load_context *load, int section, const char *outer, const char *name)
{
    arena *memory = &load->state->memory;
    const document *migration = load->file->migration;
    document *group = document_create(memory, migration->label, NULL, load->error);
    if (!group)
        return false;
    group->is_stock = group->is_migration = true;
    for (const key_setting *line = migration->first; line; line = line->next) {
        key_setting item = *line;
        item.key = after_word(after_word(line->key, outer), name);
        if (item.key && !document_add(memory, group, item, load->error))
            return false;
    }
    return apply_all(&(load_context){load->state, group, section, load->error});
}

static bool load_document(draft *state, int section, document *file, model_error *error)
{
    /* Frameworks, kernels and engines are loaded as if the system's file had named them. So a
     * preset has the stock entries, and a copy of the database has its own. */
    bool is_outermost = section == SECTION_SYSTEM && !file->parent;
    for (int software = SECTION_FRAMEWORKS; is_outermost && is_software(software); software++)
        if (!load_entry(state, software, section_word(software), file, error))
            return false;
    bool is_old_calibration = section == SECTION_SYSTEM && needs_migration(file);
    if (is_old_calibration && !(file->migration = migration_file_read(state, error)))
        return false;
    load_context load = {state, file, section, error};
    if (!apply_all(&load))
        return false;
    if (draft_provenance(state, section, "name")->file != file)
        name_after_file(&load, file);
    bool ok = !file->migration || !file->is_stock || migrate(&load, section, NULL, file->label);
    for (int each = 0; ok && is_old_calibration && each < draft_section_count(state); each++)
        ok = migrate(&load, each, "neutral", kind_of(each)->noun);
    return ok;
}

bool load_entry(draft *state, int section, const char *name_or_path, const document *parent,
                model_error *error)
{
    document *file = entry_file_read(state, kind_of(section)->part, name_or_path, parent, error);
    draft_reset_sections(state, section, part_end(section));
    return file && load_document(state, section, file, error);
}

bool load_system_text(draft *state, const char *yaml, size_t length_bytes, model_error *error)
{
    document *file = document_create(&state->memory, "text", NULL, error);
    return file && document_parse(&state->memory, file, yaml, length_bytes, error) &&
           load_document(state, SECTION_SYSTEM, file, error);
}

bool load_overrides(draft *state, const model_override *overrides, size_t count, model_error *error)
{
    document *file = document_create(&state->memory, "override", NULL, error);
    for (size_t i = 0; file && i < count; i++) {
        key_setting item = {overrides[i].name, overrides[i].text, overrides[i].value, .source = ""};
        if (!document_add(&state->memory, file, item, error))
            return false;
    }
    return file && apply_all(&(load_context){state, file, SECTION_SYSTEM, error});
}
