#include "draft.h"

#include "field_value.h"
#include "models/fabric/fabric.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

static void reset_one_section(draft *state, int section)
{
    for (const field *spec = section_fields(section); spec->key; spec++)
        field_reset(spec, draft_section(state, section));
    memset(state->settings[section], 0, sizeof state->settings[section]);
}

void draft_reset_section(draft *state, int section)
{
    int end = section == SECTION_LIBRARY ? SECTION_TIERS : section + 1;
    for (; section < end; section++)
        reset_one_section(state, section);
}

void draft_start(draft *state)
{
    memset(state, 0, sizeof *state);
    for (int section = 0; section < SECTION_TIERS; section++)
        reset_one_section(state, section);
}

void draft_remove_via(draft *state, int tier)
{
    reset_one_section(state, tier_section(tier, TIER_VIA));
    state->description.tiers[tier].via.lanes = 0;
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
    for (slot place = {(unsigned char)section, 0}; slot_field(place)->key; place.field++) {
        if (!draft_has_slot(state, place)) {
            field_reset(slot_field(place), draft_section(state, section));
            state->settings[section][place.field] = (provenance){0};
        }
    }
    if (!topology_has_via(state->description.tiers[tier].topology))
        draft_remove_via(state, tier);
}

static void default_role(draft *state, int section, link_role role)
{
    if (!draft_setting(state, section, "role")->origin)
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

static void swap_bytes(void *first, void *second, size_t length_bytes)
{
    for (char *a = first, *b = second; length_bytes-- > 0; a++, b++) {
        char held = *a;
        *a = *b;
        *b = held;
    }
}

static void swap_with_next(draft *state, int tier)
{
    tier_description *tiers = state->description.tiers;
    swap_bytes(&tiers[tier], &tiers[tier + 1], sizeof *tiers);
    swap_bytes(state->tier_names[tier], state->tier_names[tier + 1], TIER_NAME_CAPACITY);
    for (int member = 0; member < SECTIONS_PER_TIER; member++)
        swap_bytes(state->settings[tier_section(tier, member)],
                   state->settings[tier_section(tier + 1, member)], sizeof state->settings[0]);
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

bool draft_has_slot(const draft *state, slot place)
{
    if (place.section < SECTION_TIERS)
        return true;
    if (section_tier(place.section) >= state->description.tier_count)
        return false;
    const tier_description *tier = &state->description.tiers[section_tier(place.section)];
    if (section_member(place.section) == TIER_VIA)
        return tier->via.lanes > 0;
    unsigned topologies = slot_field(place)->topologies;
    return !topologies || (topologies >> tier->topology & 1U);
}

slot slot_named(int section, const char *key)
{
    return (slot){(unsigned char)section, (unsigned char)find_field(section, key)};
}

const provenance *draft_setting(const draft *state, int section, const char *key)
{
    return &state->settings[section][slot_named(section, key).field];
}

const char *draft_text(const draft *state, int section, const char *key)
{
    return text_of(&state->texts, draft_setting(state, section, key)->text);
}
