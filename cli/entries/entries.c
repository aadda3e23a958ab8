/* `flitwise list` and `flitwise show`: the entries of the hardware database. */
#include "commands.h"

#include "common/messages.h"
#include "common/systems.h"
#include "entry_page.h"
#include "measure/support/allocate.h"
#include "measure/support/words.h"

#include <stdlib.h>
#include <string.h>

/* Takes the singular or the plural: "link", "libraries". */
static model_part parse_part(const char *text)
{
    int index = 0;
    model_error error;
    if (model_parse_word(MODEL_WORDS_PART, text, &index, NULL) != MODEL_OK &&
        !parse_choice("kind", text, part_plurals, COUNT_OF(part_plurals), &index, &error))
        die("%s", error.message);
    return (model_part)index;
}

/* Vendors often quote the sum of both directions. */
static void put_rates(json_t *row, double one_way_bytes_per_s)
{
    json_put_number(row, "one_way_bytes_per_s", one_way_bytes_per_s);
    json_put_number(row, "both_ways_bytes_per_s", 2 * one_way_bytes_per_s);
}

static model_link find_link(const char *name)
{
    model_link link = MODEL_LINK_INIT;
    model_error error;
    die_unless(model_link_find(name, &link, &error) == MODEL_OK, &error);
    return link;
}

static void put_listed(const model_parameter *parameter, void *row)
{
    if (strcmp(parameter->name, "name") == 0 || strcmp(parameter->name, "title") == 0)
        json_put_text(row, parameter->name, parameter->text);
    else if (strcmp(parameter->name, "per_node") == 0)
        json_put_integer(row, "per_node", (json_int_t)parameter->value);
    else if (strcmp(parameter->name, "evidence.basis") == 0)
        json_put_text(row, "evidence", parameter->text);
}

static void print_list(model_part part, output_format format)
{
    json_t *rows = json_array();
    for (size_t i = 0; model_stock_name(part, i); i++) {
        const char *name = model_stock_name(part, i);
        json_t *row = json_pack("{ss ss}", "name", "", "title", "");
        json_array_append_new(rows, row);
        model_error error;
        die_unless(model_part_visit(part, name, put_listed, row, &error) == MODEL_OK, &error);
        if (part == MODEL_PART_LINK)
            put_rates(row, find_link(name).line_rate_bytes_per_s);
    }
    table_column columns[4] = {{"name", "name", STYLE_TEXT}};
    size_t count = 1;
    if (part == MODEL_PART_SYSTEM) {
        columns[count++] = (table_column){"per_node", "per node", STYLE_NUMBER};
        columns[count++] = (table_column){"evidence", "evidence", STYLE_TEXT};
    } else if (part == MODEL_PART_LINK) {
        columns[count++] = (table_column){"one_way_bytes_per_s", "one way", STYLE_RATE};
        columns[count++] = (table_column){"both_ways_bytes_per_s", "both ways", STYLE_RATE};
    }
    columns[count++] = (table_column){"title", "title", STYLE_TEXT};
    table_print_named(stdout, format, part_plurals[part], columns, count, rows);
    json_decref(rows);
}

int list_command(int argc, char **argv)
{
    output_format format = FORMAT_TABLE;
    const option_spec options[] = {FORMAT_OPTION(&format)};
    command_line line = {
        .usage = "flitwise list [systems|links|accelerators|libraries|kernels|frameworks|engines] "
                 "[OPTION]...",
        .description = "Lists the stock entries of one kind: systems, unless another is named.",
        .options = options,
        .option_count = COUNT_OF(options),
        .max_operands = 1};
    options_parse(&line, argc, argv);
    model_part part = line.operand_count ? parse_part(line.operands[0]) : MODEL_PART_SYSTEM;
    print_list(part, format);
    return STATUS_OK;
}

static void ignore_parameter(const model_parameter *parameter, void *context)
{
    (void)parameter;
    (void)context;
}

static _Noreturn void refuse_unknown(const char *name)
{
    const char **names = NULL;
    size_t count = 0;
    for (model_part part = MODEL_PART_SYSTEM; model_stock_name(part, 0); part++) {
        for (size_t i = 0; model_stock_name(part, i); i++) {
            names = grow(names, count, sizeof *names);
            names[count++] = model_stock_name(part, i);
        }
    }
    const char *nearest = model_nearest_word(name, names, count);
    free(names);
    die("no system, link, accelerator or library is called '%.80s'; %s", name,
        nearest ? lasting_text("did you mean '%s'?", nearest) : "see `flitwise list`");
}

/* Tries `name` as a system, a link and so on, and takes the first kind that opens. If it exists but
 * opens as none, the error is that of the first attempt that found it. */
static model_part find_part(const char *name)
{
    model_error error;
    bool exists = false;
    for (model_part part = MODEL_PART_SYSTEM; model_stock_name(part, 0); part++) {
        model_status status =
            model_part_visit(part, name, ignore_parameter, NULL, exists ? NULL : &error);
        if (status == MODEL_OK)
            return part;
        exists = exists || status != MODEL_ERROR_NOT_FOUND || strpbrk(name, "/.");
    }
    if (exists)
        die("%s", error.message);
    refuse_unknown(name);
}

static json_t *link_json(const model_link *link)
{
    static const int payloads_bytes[] = {16, 32, 64, 128, 256, 1 << 10, 4 << 10, 1 << 20};
    json_t *efficiencies = json_array();
    for (size_t i = 0; i < COUNT_OF(payloads_bytes); i++) {
        json_t *row = json_add_row(efficiencies);
        json_put_integer(row, "payload_bytes", payloads_bytes[i]);
        json_put_number(row, "efficiency_fraction", model_link_efficiency(link, payloads_bytes[i]));
    }
    json_t *object = json_object();
    json_put_text(object, "name", link->name);
    put_rates(object, link->line_rate_bytes_per_s);
    json_put_number(object, "latency_us", link->latency_s * 1e6);
    json_object_set_new(object, "efficiencies", efficiencies);
    return object;
}

static json_t *tiers_json(const model_system *system)
{
    json_t *rows = json_array();
    model_tier tier = MODEL_TIER_INIT;
    model_link link = MODEL_LINK_INIT;
    for (int i = 0; model_system_tier(system, i, &tier, &link) == MODEL_OK; i++) {
        json_t *row = json_add_row(rows);
        json_put_text(row, "name", tier.name);
        json_put_text(row, "topology", tier.topology);
        json_object_set_new(row, "accelerators",
                            tier.accelerators ? json_integer(tier.accelerators) : json_null());
        json_put_number(row, "links_per_accelerator", tier.links_per_accelerator);
        put_rates(row, tier.links_per_accelerator * link.line_rate_bytes_per_s);
        json_object_set_new(row, "link", link_json(&link));
    }
    return rows;
}

static void add_parameter(const model_parameter *parameter, void *entry)
{
    json_t *row = json_add_row(json_object_get(entry, "parameters"));
    json_put_text(row, "name", parameter->name);
    json_put_text(row, "text", parameter->text);
    json_put_number(row, "value", parameter->value);
    json_put_text(row, "unit", parameter->unit);
    put_word(row, "standing", MODEL_WORDS_STANDING, parameter->standing);
    json_put_text(row, "source", parameter->source);
    json_put_text(row, "origin", parameter->origin);
    json_put_text(row, "help", parameter->help);
    const char *name = parameter->name;
    if (strcmp(name, "name") == 0 || strcmp(name, "title") == 0 || strcmp(name, "note") == 0)
        json_put_text(entry, name, parameter->text);
}

static json_t *entry_json(model_part part, const char *name, const option_values *settings)
{
    model_error error;
    json_t *entry = json_pack("{ss ss ss ss}", "kind", model_word(MODEL_WORDS_PART, part), "name",
                              "", "title", "", "note", "");
    model_system *system = NULL;
    if (part == MODEL_PART_SYSTEM) {
        system = system_open_with(name, settings, &error);
        die_unless(system != NULL, &error);
        json_object_set_new(entry, "tiers", tiers_json(system));
    } else if (part == MODEL_PART_LINK) {
        model_link link = find_link(name);
        json_object_set_new(entry, "link", link_json(&link));
    }
    json_object_set_new(entry, "parameters", json_array());
    if (!system)
        die_unless(model_part_visit(part, name, add_parameter, entry, &error) == MODEL_OK, &error);
    model_parameter parameter = MODEL_PARAMETER_INIT;
    for (size_t i = 0; system && model_system_parameter(system, i, &parameter) == MODEL_OK; i++)
        add_parameter(&parameter, entry);
    model_system_close(system);
    return entry;
}

int show_command(int argc, char **argv)
{
    const char *kind = NULL;
    output_format format = FORMAT_TABLE;
    option_values settings = {.count = 0};
    bool shows_all = false;
    const option_spec options[] = {
        {"all", "", "also the library's constants and the defaults, each with its meaning",
         .flag = &shows_all},
        {"kind", "KIND",
         "system, link and so on, as for `flitwise list` (the first that has the name)",
         .value = &kind},
        SET_OPTION(&settings),
        FORMAT_OPTION(&format),
    };
    command_line line = {
        .usage = "flitwise show NAME|FILE.yaml [OPTION]...",
        .description = "Describes a system, a link, an accelerator or a library: rates in both\n"
                       "directions, efficiency by payload size, and parameters with their sources.",
        .options = options,
        .option_count = COUNT_OF(options),
        .max_operands = 1};
    options_parse(&line, argc, argv);
    if (line.operand_count == 0)
        die("show needs a name or a file; see `flitwise list`");
    const char *name = line.operands[0];
    model_part part = kind ? parse_part(kind) : find_part(name);
    if (part != MODEL_PART_SYSTEM && settings.count > 0)
        die("--set changes systems, and %.80s is one of the %s", name, part_plurals[part]);
    json_t *entry = entry_json(part, name, &settings);
    if (format == FORMAT_TABLE)
        print_entry_page(entry, part, shows_all);
    else if (format == FORMAT_JSON)
        json_print(stdout, entry);
    else
        print_members_as_csv(json_object_get(entry, "parameters"));
    json_decref(entry);
    return STATUS_OK;
}
