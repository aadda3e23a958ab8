/* Looking inside systems and entries: their parameters, tiers and links. */
#include "database/consistency.h"
#include "database/field_value.h"
#include "database/loader.h"
#include "database/names.h"
#include "error.h"
#include "models/fabric/link.h"
#include "sized.h"
#include "system.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

void list_parameters(const draft *state, int first, int end, slot_list *list)
{
    list->count = 0;
    for (slot place = {(unsigned char)first, 0}; place.section < end; place.section++) {
        const field *fields = section_fields(place.section);
        for (place.field = 0; fields[place.field].key; place.field++) {
            field_type type = fields[place.field].type;
            bool is_set = state->settings[place.section][place.field].origin;
            if ((type < FIELD_TEXT || (type == FIELD_TEXT && is_set)) &&
                draft_has_slot(state, place))
                list->slots[list->count++] = place;
        }
    }
}

/* A link's rate and its signalling are one figure. Of the two, the one that was not set last
 * follows from the other keys. */
static bool is_implied(const draft *state, slot place)
{
    if (place.section < SECTION_TIERS || section_member(place.section) == TIER_ITSELF)
        return false;
    const provenance *settings = state->settings[place.section];
    int signalling = find_field(place.section, "signalling");
    int rate = find_field(place.section, "rate");
    if (place.field == signalling)
        return settings[rate].order > settings[signalling].order;
    int order = settings[rate].order;
    return place.field == rate && (settings[signalling].order > order ||
                                   settings[find_field(place.section, "lanes")].order > order ||
                                   settings[find_field(place.section, "encoding")].order > order);
}

static model_parameter describe(const draft *state, slot place)
{
    const field *spec = slot_field(place);
    const void *section = draft_section(state, place.section);
    const provenance *set = &state->settings[place.section][place.field];
    model_parameter parameter = {
        .size = sizeof parameter,
        .help = spec->help,
        .text = field_word(spec, section),
        .value = field_number(spec, section),
        .unit = field_unit(spec),
        .minimum = spec->minimum,
        .maximum = spec->maximum,
        .standing = MODEL_STANDING_ASSUMED,
        .source = "",
        .origin = "default",
        .origin_key = spec->key,
        .prior = field_number(spec, section),
        .prior_origin = "",
    };
    slot_name(state, place, parameter.name);
    if (is_implied(state, place)) {
        parameter.standing = MODEL_STANDING_DERIVED;
        parameter.source = "rate = lanes x signalling x encoding";
    } else if (set->origin) {
        parameter.text = *parameter.text ? parameter.text : text_of(&state->texts, set->text);
        parameter.standing = set->standing;
        parameter.source = text_of(&state->texts, set->source);
        parameter.origin = text_of(&state->texts, set->origin);
        parameter.origin_key = text_of(&state->texts, set->origin_key);
        parameter.prior = set->prior;
        parameter.prior_origin = text_of(&state->texts, set->prior_origin);
    }
    return parameter;
}

size_t model_system_parameter_count(const model_system *system)
{
    return system ? system->parameters.count : 0;
}

model_status model_system_parameter(const model_system *system, size_t index,
                                    model_parameter *parameter)
{
    if (index >= model_system_parameter_count(system) || !sized_is_valid(parameter))
        return MODEL_ERROR_ARGUMENT;
    model_parameter whole = describe(&system->state, system->parameters.slots[index]);
    sized_copy(parameter, &whole);
    return MODEL_OK;
}

model_status model_system_find_parameter(const model_system *system, const char *name,
                                         model_parameter *parameter, model_error *error)
{
    if (!system || !name || !sized_is_valid(parameter))
        return FAIL(error, MODEL_ERROR_ARGUMENT, "a system, a name and an output are needed");
    slot place;
    if (!find_slot(&system->state, name, &place) || !draft_has_slot(&system->state, place) ||
        slot_field(place)->type == FIELD_FORMAT) {
        explain_unknown_name(&system->state, name, "", error);
        return MODEL_ERROR_NOT_FOUND;
    }
    if (slot_field(place)->type == FIELD_EXTENDS)
        place = slot_named(place.section, "name");
    model_parameter whole = describe(&system->state, place);
    sized_copy(parameter, &whole);
    return MODEL_OK;
}

const char *model_system_name(const model_system *system)
{
    return system ? draft_text(&system->state, SECTION_SYSTEM, "name") : "";
}

int model_system_tier_count(const model_system *system)
{
    return system ? system->model.fabric.tier_count : 0;
}

static double links_per_accelerator(const system_description *description, const fabric_tier *built)
{
    const tier_description *tier = &description->tiers[built->index];
    double links = 0;
    switch (built->topology) {
    case TOPOLOGY_FAT_TREE:
        return built->links * tier->network.bond / description->per_node;
    case TOPOLOGY_TREE:
        return built->links * built->branches / built->size;
    case TOPOLOGY_TORUS:
        for (int axis = 0; axis < MODEL_MAX_AXES; axis++)
            links += built->links * (tier->torus.cube ? 2 : fmin(2, tier->torus.shape[axis] - 1));
        return links;
    case TOPOLOGY_GRAPH:
        for (int from = 0; from < built->size; from++)
            for (int to = 0; to < built->size; to++)
                links += tier->matrix.links[from][to];
        return links / built->size;
    default:
        return built->links;
    }
}

static void describe_link(const draft *state, int section, model_link *link)
{
    model_link whole = link_summary(draft_section(state, section));
    (void)snprintf(whole.name, sizeof whole.name, "%s", draft_text(state, section, "name"));
    sized_copy(link, &whole);
}

model_status model_system_tier(const model_system *system, int index, model_tier *tier,
                               model_link *link)
{
    if (index < 0 || index >= model_system_tier_count(system) || (tier && !sized_is_valid(tier)) ||
        (link && !sized_is_valid(link)))
        return MODEL_ERROR_ARGUMENT;
    const fabric_tier *built = &system->model.fabric.tiers[index];
    model_tier whole = {
        .size = sizeof whole,
        .name = system->state.tier_names[index],
        .topology = topology_words[built->topology],
        .accelerators = built->size,
        .links_per_accelerator = links_per_accelerator(&system->state.description, built),
    };
    if (tier)
        sized_copy(tier, &whole);
    if (link)
        describe_link(&system->state, tier_section(index, TIER_LINK), link);
    return MODEL_OK;
}

double model_link_efficiency(const model_link *link, double message_bytes)
{
    if (!sized_is_valid(link) || !(message_bytes > 0) || isinf(message_bytes))
        return NAN;
    model_link whole = MODEL_LINK_INIT;
    sized_copy(&whole, link);
    return link_message_efficiency(&whole, message_bytes);
}

static int section_for(model_part part)
{
    static const int sections[] = {SECTION_SYSTEM, SECTION_TIERS + TIER_LINK, SECTION_ACCELERATOR,
                                   SECTION_LIBRARY};
    return sections[part];
}

/* A part by itself is read into an otherwise blank system, which only model_system_close() and
 * the functions on drafts may be given. */
static model_status open_part(model_part part, const char *name_or_path, model_system **holder,
                              model_error *error)
{
    if (part == MODEL_PART_SYSTEM)
        return model_system_open(name_or_path, holder, error);
    model_system *blank = *holder = blank_system();
    if (!blank)
        return FAIL_NO_MEMORY(error);
    int section = section_for(part);
    draft_add_tier(&blank->state, "tier");
    model_status status = load_entry(&blank->state, section, name_or_path, NULL, error);
    list_parameters(&blank->state, section,
                    part == MODEL_PART_LIBRARY ? SECTION_TIERS : section + 1, &blank->parameters);
    return blank->state.texts.out_of_memory ? FAIL_NO_MEMORY(error) : status;
}

model_status model_part_visit(model_part part, const char *name_or_path,
                              model_parameter_visitor *visit, void *context, model_error *error)
{
    if ((unsigned)part > MODEL_PART_LIBRARY || !name_or_path || !visit)
        return FAIL(error, MODEL_ERROR_ARGUMENT, "a part, a name and a visitor are needed");
    model_system *holder = NULL;
    model_status status = open_part(part, name_or_path, &holder, error);
    for (size_t i = 0; status == MODEL_OK && i < holder->parameters.count; i++) {
        char prefix[NAME_CAPACITY];
        section_prefix(&holder->state, section_for(part), prefix);
        model_parameter parameter = describe(&holder->state, holder->parameters.slots[i]);
        const char *own_name = parameter.name + strlen(prefix);
        memmove(parameter.name, own_name, strlen(own_name) + 1);
        visit(&parameter, context);
    }
    model_system_close(holder);
    return status;
}

model_status model_link_find(const char *name_or_path, model_link *link, model_error *error)
{
    if (!name_or_path || !sized_is_valid(link))
        return FAIL(error, MODEL_ERROR_ARGUMENT, "a link's name and an output are needed");
    model_system *holder = NULL;
    model_status status = open_part(MODEL_PART_LINK, name_or_path, &holder, error);
    if (status == MODEL_OK)
        status = check_link(&holder->state, section_for(MODEL_PART_LINK), error);
    if (status == MODEL_OK)
        describe_link(&holder->state, section_for(MODEL_PART_LINK), link);
    model_system_close(holder);
    return status;
}
