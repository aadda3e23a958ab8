/* The public functions that describe: the parameters, tiers and links of systems and their parts,
 * a status, and the version. */
#include "database/entry_file.h"
#include "database/loader.h"
#include "database/names.h"
#include "models/fabric/link.h"
#include "sized.h"
#include "system.h"

#include <math.h>
#include <stdio.h>

/* A link's rate = lanes x signalling x encoding. So its signalling is derived if the rate was set
 * after it, and its rate is derived if any of the three factors was set after it. */
static bool is_derived(const draft *state, field_id id)
{
    static const char *const factors[] = {"signalling", "lanes", "encoding", NULL};
    if (strcmp(field_spec(id)->key, "signalling") == 0)
        return draft_provenance(state, id.section, "rate")->order > provenance_of(state, id)->order;
    for (const char *const *key = factors; field_spec(id)->type == FIELD_LINK_RATE && *key; key++)
        if (draft_provenance(state, id.section, *key)->order > provenance_of(state, id)->order)
            return true;
    return false;
}

static model_parameter describe_parameter(const draft *state, field_id id)
{
    const field *spec = field_spec(id);
    const provenance *set = provenance_of(state, id);
    double value = spec->words ? NAN : draft_value(state, id);
    model_parameter parameter = {
        .size = sizeof parameter,
        .help = spec->help,
        .text = "",
        .value = value,
        .unit = field_unit(spec),
        .minimum = spec->minimum,
        .maximum = spec->maximum,
        .standing = MODEL_STANDING_ASSUMED,
        .source = "",
        .origin = "default",
        .origin_key = spec->key,
        .prior = value,
        .prior_origin = "",
    };
    field_full_name(state, id, parameter.name);
    if (is_derived(state, id)) {
        parameter.standing = MODEL_STANDING_DERIVED;
        parameter.source = "rate = lanes x signalling x encoding";
    } else if (set->by) {
        parameter.text = set->by->text ? set->by->text : "";
        parameter.standing = set->by->standing;
        parameter.source = set->by->source;
        parameter.origin = set->file->label;
        parameter.origin_key = set->by->key;
        parameter.prior = isnan(value) ? NAN : set->prior;
        if (!set->by->prior)
            parameter.prior_origin = set->replaced ? set->replaced->label : "default";
    }
    if (spec->type == FIELD_WORD && spec->words)
        parameter.text = spec->words[(int)draft_value(state, id)];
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
    model_parameter full = describe_parameter(&system->state, system->parameters.ids[index]);
    sized_copy(parameter, &full);
    return MODEL_OK;
}

model_status model_system_find_parameter(const model_system *system, const char *name,
                                         model_parameter *parameter, model_error *error)
{
    if (!system || !name || !sized_is_valid(parameter))
        return FAIL(error, MODEL_ERROR_ARGUMENT, "a system, a name and an output are needed");
    field_id id;
    if (!find_field_by_name(&system->state, SECTION_SYSTEM, name, &id) ||
        !draft_has_field(&system->state, id) || field_spec(id)->type == FIELD_FORMAT) {
        error_unknown_name(&system->state, "", name, error);
        return MODEL_ERROR_NOT_FOUND;
    }
    if (field_spec(id)->type == FIELD_EXTENDS)
        id = field_id_of(id.section, "name");
    model_parameter full = describe_parameter(&system->state, id);
    sized_copy(parameter, &full);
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
    case TOPOLOGY_SWITCH:
    case TOPOLOGY_MESH:
        break;
    }
    return built->links;
}

static void describe_link(const draft *state, int section, model_link *link)
{
    model_link full = link_summary(draft_section(state, section));
    (void)snprintf(full.name, sizeof full.name, "%s", draft_text(state, section, "name"));
    sized_copy(link, &full);
}

model_status model_system_tier(const model_system *system, int index, model_tier *tier,
                               model_link *link)
{
    if (index < 0 || index >= model_system_tier_count(system) || (tier && !sized_is_valid(tier)) ||
        (link && !sized_is_valid(link)))
        return MODEL_ERROR_ARGUMENT;
    const fabric_tier *built = &system->model.fabric.tiers[index];
    model_tier full = {
        .size = sizeof full,
        .name = system->state.tier_names[index],
        .topology = topology_words[built->topology],
        .accelerators = built->size,
        .links_per_accelerator = links_per_accelerator(&system->state.description, built),
    };
    if (tier)
        sized_copy(tier, &full);
    if (link)
        describe_link(&system->state, tier_section(index, TIER_LINK), link);
    return MODEL_OK;
}

double model_link_efficiency(const model_link *link, double message_bytes)
{
    model_link full = MODEL_LINK_INIT;
    if (sized_import(&full, link, "link", "MODEL_LINK_INIT", NULL) != MODEL_OK ||
        !(message_bytes > 0) || isinf(message_bytes))
        return NAN;
    return link_message_efficiency(&full, message_bytes);
}

model_status model_part_visit(model_part part, const char *name_or_path,
                              model_parameter_visitor *visit, void *context, model_error *error)
{
    if (!part_folder(part) || !name_or_path || !visit)
        return FAIL(error, MODEL_ERROR_ARGUMENT, "a part, a name and a visitor are needed");
    model_system *holder = NULL;
    model_status status = open_part(part, name_or_path, &holder, error);
    for (size_t i = 0; status == MODEL_OK && i < holder->parameters.count; i++) {
        char prefix[NAME_CAPACITY];
        section_prefix(&holder->state, part_section(part), prefix);
        model_parameter parameter = describe_parameter(&holder->state, holder->parameters.ids[i]);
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
    int section = part_section(MODEL_PART_LINK);
    model_status status = open_part(MODEL_PART_LINK, name_or_path, &holder, error);
    if (status == MODEL_OK && !check_link(&holder->state, section, error))
        status = MODEL_ERROR_DESCRIPTION;
    if (status == MODEL_OK)
        describe_link(&holder->state, section, link);
    model_system_close(holder);
    return status;
}

const char *model_status_message(model_status status)
{
    /* clang-format off */
    switch (status) {
    case MODEL_OK: return "no error";
    case MODEL_ERROR_ARGUMENT: return "an argument is missing or out of range";
    case MODEL_ERROR_NOT_FOUND: return "no such name or file";
    case MODEL_ERROR_DESCRIPTION: return "a system file, an override or a config.json is wrong";
    case MODEL_ERROR_PLACEMENT: return "the group does not fit the system";
    case MODEL_ERROR_UNSUPPORTED: return "the system cannot run that algorithm or protocol here";
    case MODEL_ERROR_MEMORY: return "out of memory";
    case MODEL_ERROR_LAYOUT: return "the layout breaks a rule";
    }
    /* clang-format on */
    return "unknown status";
}

const char *model_version(void)
{
    return MODEL_VERSION;
}
