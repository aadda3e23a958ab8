#include "names.h"

#include "error.h"
#include "spelling.h"
#include "words.h"

#include <stdio.h>
#include <string.h>

static const char *const tier_member_prefixes[] = {"", "link.", "via."};

void section_prefix(const draft *state, int section, char *prefix)
{
    const software_kind *kind = section_software(section);
    if (section == SECTION_SYSTEM)
        *prefix = '\0';
    else if (kind)
        (void)snprintf(prefix, NAME_CAPACITY, "%s.%s.", part_folder(kind->part),
                       kind->names[section - kind->first_section]);
    else if (section < SECTION_PROTOCOLS)
        (void)snprintf(prefix, NAME_CAPACITY, "%s.", part_words[section_part(section)]);
    else if (section < SECTION_TIERS)
        (void)snprintf(prefix, NAME_CAPACITY, "library.%s.",
                       library_section_words[section - SECTION_PROTOCOLS]);
    else
        (void)snprintf(prefix, NAME_CAPACITY, "tiers.%s.%s",
                       state->tier_names[section_tier(section)],
                       tier_member_prefixes[section_member(section)]);
}

void field_full_name(const draft *state, field_id id, char *name)
{
    section_prefix(state, id.section, name);
    stpcpy(name + strlen(name), field_spec(id)->key);
}

const char *split_name(const char *name, char *first)
{
    size_t length = strcspn(name, ".");
    size_t kept = length < NAME_CAPACITY ? length : NAME_CAPACITY - 1;
    memcpy(first, name, kept);
    first[kept] = '\0';
    return name + length + (name[length] == '.');
}

const char *last_word_of(const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot ? dot + 1 : name;
}

int find_tier(const draft *state, const char *name)
{
    for (int tier = 0; tier < state->description.tier_count; tier++)
        if (same_word(name, state->tier_names[tier]))
            return tier;
    return -1;
}

/* An empty key, as in `library: nccl`, stands for the section's `extends`. */
static bool find_in_section(int section, const char *key, field_id *found)
{
    int index = find_field(section, *key ? key : "extends");
    *found = (field_id){(unsigned char)section, (unsigned char)index};
    return index >= 0;
}

int find_library_section(const char *word)
{
    int index = find_word(word, library_section_words, "", NULL);
    return index < 0 ? -1 : SECTION_PROTOCOLS + index;
}

/* "algorithms.nvls" and "protocols.ll" are short for "library.nvls.use" and "library.ll.use". */
static bool find_use_field(const char *name, field_id *found)
{
    char first[NAME_CAPACITY];
    int section = find_library_section(split_name(name, first));
    return section >= 0 &&
           same_word(first, section < SECTION_ALGORITHMS ? "protocols" : "algorithms") &&
           find_in_section(section, "use", found);
}

static bool find_in_library(const char *key, field_id *found)
{
    char first[NAME_CAPACITY];
    const char *rest = split_name(key, first);
    int section = find_library_section(first);
    if (section >= 0)
        return find_in_section(section, *rest ? rest : "use", found);
    return find_use_field(key, found) || find_in_section(SECTION_LIBRARY, key, found);
}

static bool find_in_tiers(const draft *state, const char *key, field_id *found)
{
    char first[NAME_CAPACITY];
    key = split_name(key, first);
    int tier = find_tier(state, first);
    if (tier < 0)
        return false;
    const char *rest = split_name(key, first);
    if (same_word(first, "link") || same_word(first, "via"))
        return find_in_section(tier_section(tier, same_word(first, "via") ? TIER_VIA : TIER_LINK),
                               rest, found);
    return find_in_section(tier_section(tier, TIER_ITSELF), key, found);
}

static bool find_in_software(const software_kind *kind, const char *key, field_id *found)
{
    char first[NAME_CAPACITY];
    const char *rest = split_name(key, first);
    int index = find_word(first, kind->names, "", NULL);
    return index >= 0 && find_in_section(kind->first_section + index, rest, found);
}

bool find_field_by_name(const draft *state, const char *name, field_id *found)
{
    char first[NAME_CAPACITY];
    const char *rest = split_name(name, first);
    if (same_word(first, "library"))
        return find_in_library(rest, found);
    if (same_word(first, "accelerator"))
        return find_in_section(SECTION_ACCELERATOR, rest, found);
    if (same_word(first, "tiers"))
        return find_in_tiers(state, rest, found);
    for (const software_kind *kind = software_kinds; kind->names; kind++)
        if (same_word(first, part_folder(kind->part)) && find_in_software(kind, rest, found))
            return true;
    return *name && (find_in_section(SECTION_SYSTEM, name, found) || find_use_field(name, found) ||
                     find_in_tiers(state, name, found));
}

/* The search for the name that a user meant to type. */
typedef struct name_search {
    const char *skipped;             /* only names with this prefix are offered, and without it */
    const char *last_word;           /* of what was typed */
    suggestion nearest;              /* by spelling */
    char same_ending[NAME_CAPACITY]; /* a name with the same last word, under another prefix */
    size_t shared_start; /* 1 + the length of the start that it shares with what was typed */
} name_search;

static void offer_name(name_search *search, const char *name)
{
    size_t skipped_length = strlen(search->skipped);
    if (strncmp(name, search->skipped, skipped_length) != 0)
        return;
    name += skipped_length;
    const char *typed = search->nearest.text;
    if (strncmp(name, "tiers.", 6) == 0 && strncmp(typed, "tier", 4) != 0)
        name += 6;
    suggestion_offer(&search->nearest, name);
    size_t shared = 1;
    while (name[shared - 1] && name[shared - 1] == typed[shared - 1])
        shared++;
    if (same_word(last_word_of(name), search->last_word) && shared > search->shared_start) {
        search->shared_start = shared;
        (void)snprintf(search->same_ending, NAME_CAPACITY, "%s", name);
    }
}

/* Offers every spelling of a field's name. */
static void offer_field(name_search *search, const draft *state, field_id id)
{
    const field *spec = field_spec(id);
    char name[2 * NAME_CAPACITY];
    section_prefix(state, id.section, name);
    char *end = name + strlen(name);
    stpcpy(end, spec->key);
    offer_name(search, name);
    if (spec->synonym) {
        stpcpy(end, spec->synonym);
        offer_name(search, name);
    }
    if (spec->type == FIELD_EXTENDS && end > name) {
        end[-1] = '\0';
        offer_name(search, name);
    }
    if (strcmp(spec->key, "use") == 0) {
        (void)snprintf(name, sizeof name, "%s.%s",
                       id.section < SECTION_ALGORITHMS ? "protocols" : "algorithms",
                       library_section_words[id.section - SECTION_PROTOCOLS]);
        offer_name(search, name);
    }
}

void explain_unknown_name(const draft *state, const char *name, const char *skipped,
                          model_error *error)
{
    if (!error)
        return; /* the search is slow, and callers without one only ask whether a key exists */
    name += strlen(skipped);
    name_search search = {skipped, last_word_of(name), suggestion_for(name), "", 0};
    for (field_id id = {0}; id.section < SECTION_COUNT; id.section++)
        for (id.field = 0; field_spec(id)->key; id.field++)
            if (draft_has_field(state, id))
                offer_field(&search, state, id);
    if (search.same_ending[0] && search.nearest.distance > 1)
        memcpy(search.nearest.word, search.same_ending, NAME_CAPACITY);
    error_set(error, "unknown key \"%.100s\"", name);
    char tier[NAME_CAPACITY];
    const char *rest = split_name(name, tier);
    if (same_word(tier, "tiers") && *split_name(rest, tier) && find_tier(state, tier) < 0)
        error_append(error, " (a new tier needs a topology)");
    suggestion_append(&search.nearest, error);
}

model_status error_at_key(const draft *state, int section, const char *key, model_error *error)
{
    char name[NAME_CAPACITY];
    field_full_name(state, field_id_of(section, key), name);
    error_prefix(error, "%s: ", name);
    const provenance *set = draft_provenance(state, section, key);
    text_id system_file = draft_provenance(state, SECTION_SYSTEM, "name")->origin;
    if (set->line)
        error_prefix(error, "%s:%d: ", text_of(&state->texts, set->origin), set->line);
    else if (!set->origin && system_file)
        error_prefix(error, "%s: ", text_of(&state->texts, system_file));
    return MODEL_ERROR_DESCRIPTION;
}
