#include "topology/system_file.h"

#include "commands.h"
#include "common/messages.h"
#include "common/systems.h"
#include "common/whole_output.h"
#include "common/yaml_writer.h"
#include "measure/support/allocate.h"
#include "measure/systems/lineage.h"

#include <stdlib.h>
#include <string.h>

#define MAX_NAMES_LISTED 8
#define HOST_PRESET      "cpu-host"

/* Joins at most `max_items` names after `opening`. The caller frees the text. */
static char *joined(const char *opening, const name_list *items, const char *separator,
                    size_t max_items)
{
    char *text = NULL;
    size_t length = 0;
    FILE *out = must_have(open_memstream(&text, &length));
    fputs(opening, out);
    for (size_t i = 0; i < items->count && i <= max_items; i++)
        fprintf(out, "%s%s", i > 0 ? separator : "", i < max_items ? items->names[i] : "and more");
    fclose(out);
    return must_have(text);
}

/* The tiers, a matrix and the tier that has one take a line for each entry. */
static void write_tree(yaml_writer *yaml, const char *key, json_t *value, yaml_layout layout)
{
    const char *name = NULL;
    json_t *item = NULL;
    if (json_is_object(value)) {
        yaml_begin_mapping(yaml, key, json_object_get(value, "matrix") ? LAYOUT_BLOCK : layout);
        json_object_foreach(value, name, item)
            write_tree(yaml, name, item, json_is_array(item) ? LAYOUT_BLOCK : LAYOUT_ONE_LINE);
        yaml_end_mapping(yaml);
    } else if (json_is_array(value)) {
        yaml_begin_list(yaml, key, layout);
        for (size_t i = 0; i < json_array_size(value); i++)
            write_tree(yaml, NULL, json_array_get(value, i), LAYOUT_ONE_LINE);
        yaml_end_list(yaml);
    } else if (json_is_integer(value)) {
        yaml_write_value(yaml, key, "%lld", json_integer_value(value));
    } else {
        yaml_write_value(yaml, key, "%s", json_string_value(value));
    }
}

static const char *accelerator_of(const system_plan *plan)
{
    const char *found = plan->node.gpus->accelerator;
    return found != NULL ? found : plan->base.accelerator;
}

static void write_accelerator(yaml_writer *yaml, const system_plan *plan, const run_facts *run)
{
    yaml_begin_mapping(yaml, "accelerator", LAYOUT_ONE_LINE);
    if (!accelerator_fits(&plan->node, &plan->base))
        yaml_write_value(yaml, "extends", "%s", accelerator_of(plan));
    yaml_write_value(yaml, "memory", "%lld MiB", (long long)(run->memory_bytes >> 20));
    yaml_end_mapping(yaml);
}

static void write_settings(yaml_writer *yaml, const name_list *settings)
{
    for (size_t i = 0; i < settings->count; i++) {
        char *name = must_have(strndup(settings->names[i], strcspn(settings->names[i], "=")));
        yaml_write_value(yaml, name, "%s", settings->names[i] + strlen(name) + 1);
        free(name);
    }
}

static char *system_yaml(system_plan *plan, const char *extends, const system_request *request)
{
    const run_facts *run = request->run;
    const char *base_name = model_system_name(plan->base.system);
    bool is_unknown_device = run != NULL && plan->node.gpus->accelerator == NULL;
    if (is_unknown_device)
        name_list_add(&plan->assumed, "the %s, which the database lacks, computes as %s does",
                      run->device_name, accelerator_of(plan));
    json_t *tiers = plan_tiers(plan, request->node);
    char *source = joined("the topology in ", request->sources, ", ", MAX_NAMES_LISTED);
    char *note = joined("Assumed, since the topology does not show it:\n- ", &plan->assumed, "\n- ",
                        SIZE_MAX);
    yaml_writer *yaml = yaml_writer_open();
    yaml_write_value(yaml, "format", "1");
    if (names_a_path(extends))
        yaml_write_text(yaml, "extends", extends);
    else
        yaml_write_value(yaml, "extends", "%s", extends);
    if (request->is_for_run)
        yaml_write_value(yaml, "name", "%s-as-found", base_name);
    yaml_write_value(yaml, "title", "Nodes of %d x %s, based on %s", plan->per_node,
                     is_unknown_device ? run->device_name : accelerator_of(plan), base_name);
    yaml_write_text(yaml, "source", source);
    if (run != NULL)
        write_accelerator(yaml, plan, run);
    if (!library_fits(&plan->node, &plan->base))
        yaml_write_value(yaml, "library", "%s", plan->node.library);
    if (plan->per_node != plan->base.per_node)
        yaml_write_value(yaml, "per_node", "%d", plan->per_node);
    if (json_object_size(tiers) > 0)
        write_tree(yaml, "tiers", tiers, LAYOUT_BLOCK);
    if (run != NULL)
        write_settings(yaml, run->settings);
    yaml_write_lines(yaml, "note", note);
    json_decref(tiers);
    free(source);
    free(note);
    return yaml_writer_close(yaml);
}

static bool write_if_it_opens(FILE *out, system_plan *plan, const char *extends,
                              const system_request *request, model_error *error)
{
    char *text = system_yaml(plan, extends, request);
    model_system *system = NULL;
    bool ok = model_system_open_text(text, strlen(text), &system, error) == MODEL_OK ||
              error_prefix(error, "this topology makes no valid system on %s: ", extends);
    if (ok)
        fputs(text, out);
    model_system_close(system);
    free(text);
    return ok;
}

/* Opens `name` or, for NULL, the stock system that suits the node. Returns the one that it took. */
static const char *open_base(system_plan *plan, const char *name, bool has_gpus, model_error *error)
{
    name_list ties = {0};
    if (name == NULL)
        name = has_gpus ? nearest_preset(&plan->node, &ties) : HOST_PRESET;
    plan->base = preset_open(name, error);
    char *others =
        joined(ties.count > 0 ? "; these fit as well: " : "", &ties, ", ", MAX_NAMES_LISTED);
    if (plan->base.system != NULL) {
        warn_of_unused_keys(plan->base.system);
        name_list_add(&plan->assumed, "the base is %s, with the accelerator %s%s%s",
                      model_system_name(plan->base.system), accelerator_of(plan), others,
                      ties.count > 0 ? " (choose with --base)" : "");
    }
    free(others);
    name_list_clear(&ties);
    return name;
}

bool system_file_write(FILE *out, void *context, model_error *error)
{
    const system_request *request = context;
    system_plan plan = {.node = node_profile_of(request->node)};
    if (request->run != NULL)
        plan.domain = request->run->domain;
    /* A relative path would be read from wherever the new file is put. */
    const char *base = request->base;
    char *path = base != NULL && names_a_path(base) ? realpath(base, NULL) : NULL;
    base = open_base(&plan, path != NULL ? path : base, request->node->host_ranks == 0, error);
    bool ok = plan.base.system != NULL && write_if_it_opens(out, &plan, base, request, error);
    for (size_t i = 0; ok && !request->is_for_run && i < plan.assumed.count; i++)
        warn_user("assumed: %s", plan.assumed.names[i]);
    name_list_clear(&plan.assumed);
    model_system_close(plan.base.system);
    free(path);
    return ok;
}

int topology_command(int argc, char **argv)
{
    node_facts node = {0};
    name_list sources = {0};
    system_request request = {&node, .sources = &sources};
    output_target target = {0};
    const option_spec options[] = {
        {"base", "SYSTEM", "extend this system, and not the nearest", .value = &request.base},
        OUTPUT_OPTION(&target),
        FORCE_OPTION(&target)};
    command_line line = {
        .usage = "calibrate topology [OPTION]... FILE...",
        .description =
            "Turns one node's nvidia-smi topo -m, rocm-smi --showtopo, NCCL topology XML,\n"
            "ibstat and ibv_devinfo into a system file, and lists what it had to assume.\n"
            "A FILE may also be a folder, or - for standard input.",
        .options = options,
        .option_count = COUNT_OF(options),
        .max_operands = SIZE_MAX};
    options_parse(&line, argc, argv);
    model_error error;
    die_unless(topology_read(line.operands, line.operand_count, &node, &sources, &error), &error);
    die_unless(output_write_whole(target, system_file_write, &request, &error), &error);
    name_list_clear(&sources);
    return STATUS_OK;
}
