#include "draft.h"

#include "field_value.h"
#include "models/fabric/fabric.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

void draft_reset_field(draft *state, field_id id)
{
    field_reset(field_spec(id), draft_section(state, id.section));
    state->provenances[id.section][id.field] = (provenance){0};
}

static void reset_one_section(draft *state, int section)
{
    for (const field *spec = section_fields(section); spec->key; spec++)
        field_reset(spec, draft_section(state, section));
    memset(state->provenances[section], 0, sizeof state->provenances[section]);
}

/* The library includes the sections of its protocols and algorithms, which follow its own. */
static int section_end(int section)
{
    return section == SECTION_LIBRARY ? SECTION_TIERS : section + 1;
}

void draft_reset_section(draft *state, int section)
{
    for (int end = section_end(section); section < end; section++)
        reset_one_section(state, section);
}

void draft_init(draft *state)
{
    memset(state, 0, sizeof *state);
    for (int section = 0; section < SECTION_TIERS; section++)
        reset_one_section(state, section);
}

void draft_remove_via(draft *state, int tier)
{
    reset_one_section(state, tier_section(tier, TIER_VIA));
    state->description.tiers[tier].via.lanes = 0; /* which marks the link as absent */
}

int draft_add_tier(draft *state, const char *name)
{
    int tier = state->description.tier_count++;
    (void)snprintf(state->tier_names[tier], TIER_NAME_CAPACITY, "%s", name);
    reset_one_section(state, tier_section(tier, TIER_ITSELF));
    reset_one_section(state, tier_section(tier, TIER_LINK));
    draft_remove_via(state, tier);
    return tier;
}

void draft_drop_inapplicable(draft *state, int tier)
{
    int section = tier_section(tier, TIER_ITSELF);
    for (field_id id = {(unsigned char)section, 0}; field_spec(id)->key; id.field++)
        if (!draft_has_field(state, id))
            draft_reset_field(state, id);
    if (!topology_has_via(state->description.tiers[tier].topology))
        draft_remove_via(state, tier);
}

static void default_role(draft *state, int section, link_role role)
{
    if (!draft_provenance(state, section, "role")->origin)
        ((link_description *)draft_section(state, section))->role = role;
}

void draft_default_roles(draft *state)
{
    for (int tier = 0; tier < state->description.tier_count; tier++) {
        bool is_network = state->description.tiers[tier].topology == TOPOLOGY_FAT_TREE;
        default_role(state, tier_section(tier, TIER_LINK), is_network ? LINK_NETWORK : LINK_PEER);
        default_role(state, tier_section(tier, TIER_VIA), LINK_HOST);
    }
}

/* Swaps the `length_bytes` at `first` with those that follow them. */
static void swap_adjacent(void *first, size_t length_bytes)
{
    for (char *a = first, *b = a + length_bytes; length_bytes-- > 0; a++, b++) {
        char saved = *a;
        *a = *b;
        *b = saved;
    }
}

static void swap_with_next(draft *state, int tier)
{
    swap_adjacent(&state->description.tiers[tier], sizeof(tier_description));
    swap_adjacent(&state->tier_names[tier], TIER_NAME_CAPACITY);
    swap_adjacent(&state->provenances[tier_section(tier, 0)],
                  SECTIONS_PER_TIER * sizeof state->provenances[0]);
}

void draft_remove_tier(draft *state, int tier)
{
    for (; tier + 1 < state->description.tier_count; tier++)
        swap_with_next(state, tier);
    state->description.tier_count--;
}

static int sort_key(const system_description *description, int tier)
{
    const tier_description *described = &description->tiers[tier];
    return described->topology == TOPOLOGY_FAT_TREE ? INT_MAX
                                                    : tier_size(described, description->per_node);
}

void draft_sort_tiers(draft *state)
{
    const system_description *description = &state->description;
    for (int sorted = 1; sorted < description->tier_count; sorted++)
        for (int tier = sorted;
             tier > 0 && sort_key(description, tier - 1) > sort_key(description, tier); tier--)
            swap_with_next(state, tier - 1);
}

bool draft_has_field(const draft *state, field_id id)
{
    if (id.section < SECTION_TIERS)
        return true;
    if (section_tier(id.section) >= state->description.tier_count)
        return false;
    const tier_description *tier = &state->description.tiers[section_tier(id.section)];
    if (section_member(id.section) == TIER_VIA)
        return tier->via.lanes > 0;
    unsigned topologies = field_spec(id)->topologies;
    return !topologies || (topologies >> tier->topology & 1U);
}

field_id field_id_of(int section, const char *key)
{
    return (field_id){(unsigned char)section, (unsigned char)find_field(section, key)};
}

const provenance *draft_provenance(const draft *state, int section, const char *key)
{
    return &state->provenances[section][field_id_of(section, key).field];
}

const char *draft_text(const draft *state, int section, const char *key)
{
    return text_of(&state->texts, draft_provenance(state, section, key)->text);
}

void draft_list_parameters(const draft *state, int section, field_list *list)
{
    int end = section == SECTION_SYSTEM ? SECTION_COUNT : section_end(section);
    list->count = 0;
    for (field_id id = {(unsigned char)section, 0}; id.section < end; id.section++) {
        const field *fields = section_fields(id.section);
        for (id.field = 0; fields[id.field].key; id.field++) {
            field_type type = fields[id.field].type;
            bool is_unset_text =
                type == FIELD_TEXT && !state->provenances[id.section][id.field].origin;
            bool is_directive = type == FIELD_EXTENDS || type == FIELD_FORMAT;
            if (!is_unset_text && !is_directive && draft_has_field(state, id))
                list->ids[list->count++] = id;
        }
    }
}
