// NOLINTBEGIN(misc-no-recursion): a file names other files, in a chain that entry_file.c bounds
#include "loader.h"

#include "document.h"
#include "error.h"
#include "field_value.h"
#include "models/arithmetic.h"
#include "names.h"
#include "spelling.h"
#include "stock.h"
#include "switch_list.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BAD(error, ...) FAIL(error, MODEL_ERROR_DESCRIPTION, __VA_ARGS__)

/* Settings are applied stage by stage, so that their order in a file does not matter. */
typedef enum load_stage {
    STAGE_FORMAT,
    STAGE_EXTENDS,
    STAGE_REMOVE_TIERS,
    STAGE_ADD_TIERS,
    STAGE_PARTS,
    STAGE_SWITCH_LISTS,
    STAGE_VALUES,
    STAGE_RATES,    /* which depend on a link's lanes */
    STAGE_EVIDENCE, /* if stated, it outranks the downgrade that any other change brings */
    STAGE_COUNT
} load_stage;

typedef struct setting {
    const char *key;
    const char *text; /* NULL to use `number` */
    double number;
    const char *source;
    const char *prior;
    model_standing standing;
    int line;
    load_stage stage;
} setting;

/* The settings of one file, or of one call's overrides. */
typedef struct batch {
    draft *state;
    const entry_file *file; /* NULL for overrides */
    char prefix[NAME_CAPACITY];
    text_id origin;
    text_id last_source;
    int line_of[SECTION_COUNT][MAX_SECTION_FIELDS];
    model_error *error;
} batch;

static model_part part_of(int section)
{
    return section == SECTION_SYSTEM        ? MODEL_PART_SYSTEM
           : section == SECTION_ACCELERATOR ? MODEL_PART_ACCELERATOR
           : section == SECTION_LIBRARY     ? MODEL_PART_LIBRARY
                                            : MODEL_PART_LINK;
}

static load_stage stage_of(const setting *item)
{
    const char *dot = strrchr(item->key, '.');
    const char *last = dot ? dot + 1 : item->key;
    if (same_word(last, "format"))
        return STAGE_FORMAT;
    if (same_word(last, "extends"))
        return dot ? STAGE_PARTS : STAGE_EXTENDS;
    if (same_word(last, "topology"))
        return STAGE_ADD_TIERS;
    if (same_word(last, "link") || same_word(last, "via") || same_word(item->key, "library") ||
        same_word(item->key, "accelerator"))
        return STAGE_PARTS;
    if (same_word(last, "algorithms") || same_word(last, "protocols"))
        return STAGE_SWITCH_LISTS;
    if (item->text && same_word(item->text, "none"))
        return STAGE_REMOVE_TIERS;
    if (same_word(last, "rate"))
        return STAGE_RATES;
    return same_word(last, "basis") ? STAGE_EVIDENCE : STAGE_VALUES;
}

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

static void record(batch *from, slot place, const setting *item, double prior)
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
    record(from, slot_named(SECTION_SYSTEM, downgrade.key), &downgrade, NAN);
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
    record(from, place, item, prior);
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

static model_status apply(batch *from, const setting *item)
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

static model_status apply_trimmed(batch *from, setting item)
{
    char *text = item.text ? trimmed_copy(item.text) : NULL;
    if (item.text && !text)
        return FAIL_NO_MEMORY(from->error);
    item.text = text;
    model_status status = apply(from, &item);
    free(text);
    return status;
}

/* An entry that states no name is named after its file, and not after what it extends. */
static void name_after_file(batch *from, int section)
{
    slot place = slot_named(section, "name");
    if (from->line_of[place.section][place.field])
        return;
    const char *slash = strrchr(from->file->label, '/');
    char stem[NAME_CAPACITY];
    (void)snprintf(stem, sizeof stem, "%s", slash ? slash + 1 : from->file->label);
    char *suffix = strrchr(stem, '.');
    if (suffix && from->file->path)
        *suffix = '\0';
    record(from, place, &(setting){"name", stem, .source = "", .prior = ""}, NAN);
}

static model_status apply_all(batch *from, setting *items, size_t count)
{
    from->origin = text_pool_add(&from->state->texts, from->file ? from->file->label : "override");
    for (size_t i = 0; i < count; i++)
        items[i].stage = stage_of(&items[i]);
    for (load_stage stage = 0; stage < STAGE_COUNT; stage++) {
        for (size_t i = 0; i < count; i++) {
            model_status status =
                items[i].stage == stage ? apply_trimmed(from, items[i]) : MODEL_OK;
            if (status != MODEL_OK && from->file)
                error_prepend(from->error, "%s:%d: ", from->file->label, items[i].line);
            if (status != MODEL_OK)
                return status;
        }
    }
    return MODEL_OK;
}

static setting setting_from(const document *parsed, const document_entry *entry)
{
    const text_pool *texts = &parsed->texts;
    return (setting){
        .key = text_of(texts, entry->key),
        .text = text_of(texts, entry->text),
        .source = text_of(texts, entry->source),
        .prior = text_of(texts, entry->prior),
        .standing = entry->standing,
        .line = entry->line,
    };
}

model_status load_file(draft *state, int section, const entry_file *file, model_error *error)
{
    document parsed;
    model_status status =
        document_parse(&parsed, file->yaml, file->length_bytes, file->label, file->is_stock, error);
    setting *items = status == MODEL_OK ? calloc(parsed.count + 1, sizeof *items) : NULL;
    if (items) {
        batch from = {.state = state, .file = file, .error = error};
        section_prefix(state, section, from.prefix);
        for (size_t i = 0; i < parsed.count; i++)
            items[i] = setting_from(&parsed, &parsed.entries[i]);
        status = apply_all(&from, items, parsed.count);
        name_after_file(&from, section);
    } else if (status == MODEL_OK) {
        status = FAIL_NO_MEMORY(error);
    }
    free(items);
    document_free(&parsed);
    return status;
}

model_status load_entry(draft *state, int section, const char *name_or_path,
                        const entry_file *parent, model_error *error)
{
    entry_file file;
    model_status status = entry_file_open(&file, part_of(section), name_or_path, parent, error);
    if (status == MODEL_OK) {
        draft_reset_section(state, section);
        status = load_file(state, section, &file, error);
    }
    entry_file_close(&file);
    return status;
}

model_status load_overrides(draft *state, const model_override *overrides, size_t count,
                            model_error *error)
{
    for (size_t i = 0; i < count; i++)
        if (!overrides[i].name)
            return FAIL(error, MODEL_ERROR_ARGUMENT, "override %zu has no name", i);
    setting *items = calloc(count + 1, sizeof *items);
    if (!items)
        return FAIL_NO_MEMORY(error);
    for (size_t i = 0; i < count; i++)
        items[i] = (setting){overrides[i].name, overrides[i].text, overrides[i].value, .source = "",
                             .prior = ""};
    batch from = {.state = state, .error = error};
    model_status status = apply_all(&from, items, count);
    free(items);
    return status;
}
// NOLINTEND(misc-no-recursion)
