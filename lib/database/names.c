#include "names.h"

#include "error.h"
#include "models/arithmetic.h"
#include "spelling.h"

#include <stdio.h>
#include <string.h>

/* The word that tells a section from others of its kind; NULL if there are no others. */
static const char *own_word(const draft *state, int section)
{
    if (section >= SECTION_TIERS)
        return state->tier_names[section_tier(section)];
    return kind_of(section)->words ? section_word(section) : NULL;
}

char *section_prefix(const draft *state, int section, char *prefix)
{
    const section_kind *kind = kind_of(section);
    const char *words[] = {kind->prefix, own_word(state, section), kind->suffix};
    *prefix = '\0';
    for (size_t i = 0; i < COUNT_OF(words); i++)
        prefix = words[i] ? stpcpy(stpcpy(prefix, words[i]), ".") : prefix;
    return prefix;
}

void field_full_name(const draft *state, field_id id, char *name)
{
    stpcpy(section_prefix(state, id.section, name), field_spec(id)->key);
}

const char *without_word(const char *name, const char *word)
{
    const char *rest = after_word(name, word);
    return rest ? rest : name;
}

const char *last_word_of(const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot ? dot + 1 : name;
}

int find_tier(const draft *state, const char *name, const char **key)
{
    name = without_word(name, "tiers");
    *key = strchr(name, '.') ? strchr(name, '.') + 1 : "";
    for (int tier = 0; tier < state->description.tier_count; tier++)
        if (after_word(name, state->tier_names[tier]))
            return tier;
    return -1;
}

/* A section's name alone stands for its `use` or its `extends`. */
static bool find_in_section(int section, const char *key, field_id *found)
{
    if (key && !*key)
        key = section >= SECTION_PROTOCOLS && section < SECTION_TIERS ? "use" : "extends";
    int index = key ? find_field(section, key) : -1;
    *found = (field_id){(unsigned char)section, (unsigned char)index};
    return index >= 0;
}

/* The first word of the short name for a protocol's or an algorithm's `use`. */
static const char *list_word(int section)
{
    return section < SECTION_ALGORITHMS ? "protocols" : "algorithms";
}

bool find_field_by_name(const draft *state, int first_section, const char *name, field_id *found)
{
    const char *key;
    int tier = find_tier(state, name, &key);
    for (int member = TIER_VIA; tier >= 0 && member >= TIER_ITSELF; member--) {
        int section = tier_section(tier, member);
        if (find_in_section(section, after_word(key, kind_of(section)->suffix), found))
            return true;
    }
    for (const section_kind *kind = kind_of(first_section);
         *name && kind->first_section < SECTION_TIERS; kind++) {
        const char *rest = after_word(name, kind->prefix);
        for (int section = kind->first_section; rest && section < kind[1].first_section; section++)
            if (find_in_section(section, after_word(rest, own_word(state, section)), found))
                return true;
    }
    const char *word = last_word_of(name);
    int section = find_library_section(word);
    return section >= 0 && after_word(without_word(name, "library"), list_word(section)) == word &&
           find_in_section(section, "use", found);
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
    char name[NAME_CAPACITY];
    char *key = section_prefix(state, id.section, name);
    stpcpy(key, spec->key);
    offer_name(search, name);
    if (spec->synonym)
        stpcpy(key, spec->synonym);
    else if (spec->type == FIELD_EXTENDS && key > name)
        key[-1] = '\0';
    else if (strcmp(spec->key, "use") == 0)
        (void)snprintf(name, sizeof name, "%s.%s", list_word(id.section), section_word(id.section));
    else
        return;
    offer_name(search, name);
}

bool error_unknown_name(const draft *state, const char *skipped, const char *name,
                        model_error *error)
{
    if (!error)
        return false; /* the search is slow, and callers without one only ask if a key exists */
    name_search search = {skipped, last_word_of(name), {.text = name}, "", 0};
    for (field_id id = {0}; id.section < draft_section_count(state); id.section++)
        for (id.field = 0; field_spec(id)->key; id.field++)
            if (draft_has_field(state, id))
                offer_field(&search, state, id);
    if (search.same_ending[0] && (!search.nearest.word[0] || search.nearest.distance > 1))
        memcpy(search.nearest.word, search.same_ending, NAME_CAPACITY);
    error_set(error, "unknown key \"%.100s\"", name);
    const char *key;
    if (after_word(name, "tiers") && find_tier(state, name, &key) < 0 && *key)
        error_append(error, " (a new tier needs a topology)");
    suggestion_append(&search.nearest, error);
    return false;
}

bool error_at_key(const draft *state, int section, const char *key, model_error *error)
{
    char name[NAME_CAPACITY];
    field_full_name(state, field_id_of(section, key), name);
    error_prefix(error, "%s: ", name);
    const provenance *set = draft_provenance(state, section, key);
    const document *system_file = draft_provenance(state, SECTION_SYSTEM, "name")->file;
    if (set->by && set->by->line)
        error_prefix(error, "%s:%d: ", set->file->label, set->by->line);
    else if (!set->by && system_file)
        error_prefix(error, "%s: ", system_file->label);
    return false;
}
