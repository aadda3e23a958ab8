#include "draft.h"

#include "models/fabric/fabric.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

void draft_reset_field(draft *state, field_id id)
{
    field_reset(field_spec(id), draft_section(state, id.section));
    state->provenances[id.section][id.field] = (provenance){0};
}

void draft_reset_sections(draft *state, int section, int end)
{
    for (; section < end; section++) {
        void *values = draft_section(state, section);
        for (const field *spec = kind_of(section)->fields; spec->key; spec++)
            field_reset(spec, values);
        memset(state->provenances[section], 0, sizeof state->provenances[section]);
    }
}

void draft_remove_via(draft *state, int tier)
{
    draft_reset_sections(state, tier_section(tier, TIER_VIA), tier_section(tier + 1, 0));
    state->description.tiers[tier].via.lanes = 0; /* which marks the link as absent */
}

void draft_add_tier(draft *state, const char *name)
{
    int tier = state->description.tier_count++;
    (void)snprintf(state->tier_names[tier], TIER_NAME_CAPACITY, "%s", name);
    draft_reset_sections(state, tier_section(tier, TIER_ITSELF), tier_section(tier, TIER_VIA));
    draft_remove_via(state, tier);
}

static void default_role(draft *state, int section, link_role role)
{
    if (!draft_provenance(state, section, "role")->file)
        ((link_description *)draft_section(state, section))->role = role;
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

void draft_finish_tiers(draft *state)
{
    const system_description *description = &state->description;
    for (int sorted = 1; sorted < description->tier_count; sorted++)
        for (int tier = sorted;
             tier > 0 && sort_key(description, tier - 1) > sort_key(description, tier); tier--)
            swap_with_next(state, tier - 1);
    for (int tier = 0; tier < description->tier_count; tier++) {
        bool is_network = description->tiers[tier].topology == TOPOLOGY_FAT_TREE;
        default_role(state, tier_section(tier, TIER_LINK), is_network ? LINK_NETWORK : LINK_PEER);
        default_role(state, tier_section(tier, TIER_VIA), LINK_HOST);
    }
}

bool draft_has_field(const draft *state, field_id id)
{
    if (id.section < SECTION_TIERS)
        return true;
    const tier_description *tier = &state->description.tiers[section_tier(id.section)];
    if (section_member(id.section) == TIER_VIA)
        return tier->via.lanes > 0;
    unsigned topologies = field_spec(id)->topologies;
    return !topologies || (topologies >> tier->topology & 1U);
}

void draft_list_parameters(const draft *state, int section, int end, field_list *list)
{
    list->count = 0;
    for (field_id id = {(unsigned char)section, 0}; id.section < end; id.section++) {
        const field *fields = kind_of(id.section)->fields;
        for (id.field = 0; fields[id.field].key; id.field++) {
            field_type type = fields[id.field].type;
            bool is_unset_text = type == FIELD_TEXT && !provenance_of(state, id)->file;
            bool is_directive = type == FIELD_EXTENDS || type == FIELD_FORMAT;
            if (!is_unset_text && !is_directive && draft_has_field(state, id))
                list->ids[list->count++] = id;
        }
    }
}

const provenance *draft_provenance(const draft *state, int section, const char *key)
{
    return provenance_of(state, field_id_of(section, key));
}

const char *draft_text(const draft *state, int section, const char *key)
{
    const key_setting *by = draft_provenance(state, section, key)->by;
    return by ? by->text : "";
}
