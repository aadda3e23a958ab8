/* `flitwise list` and `flitwise show`: the entries of the hardware database. */
#include "commands.h"

#include "common/messages.h"
#include "common/systems.h"
#include "measure/support/allocate.h"
#include "measure/support/words.h"

#include <stdlib.h>
#include <string.h>

/* The kinds of entry, which are also the database's folders. */
static const char *const part_plurals[] = {[MODEL_PART_SYSTEM] = "systems",
                                           [MODEL_PART_LINK] = "links",
                                           [MODEL_PART_ACCELERATOR] = "accelerators",
                                           [MODEL_PART_LIBRARY] = "libraries",
                                           [MODEL_PART_FRAMEWORK] = "frameworks",
                                           [MODEL_PART_KERNEL] = "kernels",
                                           [MODEL_PART_ENGINE] = "engines"};

/* The sizes at which `show` gives a link's efficiency. */
static const int payloads_bytes[] = {16, 32, 64, 128, 256, 1 << 10, 4 << 10, 1 << 20};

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
        .description = "Lists the presets: the built-in systems, or the parts of the kind that you "
                       "name. A system's\n"
                       "evidence says whether it was measured, extrapolated from a similar one, or "
                       "only specified.",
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
    die("no preset is called '%.80s'; %s", name,
        nearest ? lasting_text("did you mean '%s'?", nearest) : "`flitwise list` names them");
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

/* Also adds each tier's link to `links`. */
static void print_tiers(json_t *tiers, json_t *links)
{
    static const table_column columns[] = {
        {"name", "tier", STYLE_TEXT},
        {"topology", "topology", STYLE_TEXT},
        {"accelerators", "accelerators", STYLE_NUMBER},
        {"links", "each has", STYLE_TEXT},
        {"one_way_bytes_per_s", "one way", STYLE_RATE},
        {"both_ways_bytes_per_s", "both ways", STYLE_RATE},
    };
    for (size_t i = 0; i < json_array_size(tiers); i++) {
        json_t *tier = json_array_get(tiers, i);
        json_t *link = json_object_get(tier, "link");
        json_put_formatted(tier, "links", "%s x %s",
                           number_text(json_number_at(tier, "links_per_accelerator")).text,
                           json_text_at(link, "name"));
        json_array_append(links, link);
    }
    print_section("Tiers, innermost first, with the rate of one accelerator", columns,
                  COUNT_OF(columns), json_incref(tiers));
}

static void print_links(json_t *links)
{
    static const table_column columns[] = {
        {"name", "link", STYLE_TEXT},
        {"one_way_bytes_per_s", "one way", STYLE_RATE},
        {"one_way_bits", "in bits", STYLE_NUMBER},
        {"both_ways_bytes_per_s", "both ways", STYLE_RATE},
        {"latency_us", "latency", STYLE_MICROSECONDS},
    };
    for (size_t i = 0; i < json_array_size(links); i++) {
        json_t *link = json_array_get(links, i);
        json_put_formatted(link, "one_way_bits", "%s Gb/s",
                           number_text(json_number_at(link, "one_way_bytes_per_s") * 8e-9).text);
    }
    print_section("The rate of one link", columns, COUNT_OF(columns), json_incref(links));
}

/* A row for each link, and a column for each payload size. */
static void print_efficiencies(json_t *links)
{
    table_column columns[1 + COUNT_OF(payloads_bytes)] = {{"name", "link", STYLE_TEXT}};
    for (size_t i = 0; i < json_array_size(links); i++) {
        json_t *link = json_array_get(links, i);
        for (size_t j = 0; j < COUNT_OF(payloads_bytes); j++) {
            const json_t *cell = json_array_get(json_object_get(link, "efficiencies"), j);
            const char *size = lasting_text("%s", bytes_text(payloads_bytes[j]).text);
            columns[1 + j] = (table_column){size, size, STYLE_PERCENT};
            json_object_set(link, size, json_object_get(cell, "efficiency_fraction"));
        }
    }
    print_section("The share of the bytes on the wire that is payload, by the payload's size",
                  columns, COUNT_OF(columns), json_incref(links));
}

static bool ends_with_key(const char *name, const char *key)
{
    const char *dot = strrchr(name, '.');
    return strcmp(dot ? dot + 1 : name, key) == 0;
}

/* Without --all, the page has the hardware's parameters and whatever the user set. It leaves out
 * the heading's text, the library's stock constants, and defaults that cite no source. */
static bool is_on_short_page(model_part shown, const json_t *parameter)
{
    const char *name = json_text_at(parameter, "name");
    if (ends_with_key(name, "title") || ends_with_key(name, "note") || strcmp(name, "name") == 0)
        return false;
    if (strncmp(name, "evidence.", 9) == 0 && !ends_with_key(name, "basis"))
        return false;
    const char *origin = json_text_at(parameter, "origin");
    /* A system holds every framework, and each has a page of its own. */
    for (model_part part = MODEL_PART_FRAMEWORK; model_stock_name(part, 0); part++)
        if (part != shown && strstr(origin, part_plurals[part]) == origin)
            return false;
    bool is_in_library = strncmp(name, "library.", 8) == 0 || strncmp(name, "algorithms.", 11) == 0;
    if (is_in_library && !ends_with_key(name, "name") && strncmp(origin, "libraries/", 10) == 0)
        return false;
    return strcmp(origin, "default") != 0 || *json_text_at(parameter, "source");
}

/* Sources are long, so a line gives only a footnote number: the source's place in `sources`. */
static json_t *parameter_line(json_t *line, name_list *sources)
{
    bool is_number = json_is_number(json_object_get(line, "value"));
    const char *source = json_text_at(line, "source");
    if (is_number && !*json_text_at(line, "text"))
        json_put_text(
            line, "text",
            quantity_text(json_number_at(line, "value"), json_text_at(line, "unit")).text);
    if (strcmp(json_text_at(line, "name"), "library.correction.curves") == 0)
        json_put_text(line, "text", "(see --format json)");
    if (*source)
        json_put_formatted(line, "source", "[%zu]", 1 + name_list_position(sources, source));
    else if (!is_number)
        json_put_text(line, "standing", NULL);
    return line;
}

static void print_sources(const name_list *sources)
{
    static const table_column columns[] = {{"number", "", STYLE_NUMBER}, {"text", "", STYLE_TEXT}};
    json_t *lines = json_array();
    for (size_t i = 0; i < sources->count; i++) {
        json_t *line = json_add_row(lines);
        json_put_formatted(line, "number", "[%zu]", i + 1);
        json_put_text(line, "text", sources->names[i]);
    }
    print_section("Sources", columns, COUNT_OF(columns), lines);
}

static void print_parameters(const json_t *parameters, model_part part, bool shows_all)
{
    const table_column columns[] = {
        {"name", "name", STYLE_TEXT},
        {"text", "value", STYLE_TEXT},
        {"standing", "standing", STYLE_TEXT},
        {"source", "source", STYLE_TEXT},
        {"help", shows_all ? "meaning" : NULL, STYLE_TEXT},
    };
    name_list sources = {0};
    json_t *lines = json_array();
    for (size_t i = 0; i < json_array_size(parameters); i++)
        if (shows_all || is_on_short_page(part, json_array_get(parameters, i)))
            json_array_append(lines, parameter_line(json_array_get(parameters, i), &sources));
    print_section(shows_all ? "Parameters" : "Parameters (--all adds the rest, with meanings)",
                  columns, COUNT_OF(columns), lines);
    print_sources(&sources);
    name_list_clear(&sources);
}

/* `entry` is what --format json prints. Its rows are changed. */
static void print_entry_page(json_t *entry, model_part part, bool shows_all)
{
    const char *title = json_text_at(entry, "title");
    print_line("%s (%s)%s%s", json_text_at(entry, "name"), json_text_at(entry, "kind"),
               *title ? ": " : "", title);
    if (*json_text_at(entry, "note"))
        print_line("%s", json_text_at(entry, "note"));
    json_t *links = json_array();
    if (part == MODEL_PART_LINK)
        json_array_append(links, json_object_get(entry, "link"));
    print_tiers(json_object_get(entry, "tiers"), links);
    print_links(links);
    print_efficiencies(links);
    json_decref(links);
    print_parameters(json_object_get(entry, "parameters"), part, shows_all);
}

int show_command(int argc, char **argv)
{
    const char *kind = NULL;
    output_format format = FORMAT_TABLE;
    option_values settings = {.count = 0};
    bool shows_all = false;
    const option_spec options[] = {
        {"all", "", "show every parameter, with its meaning", .flag = &shows_all},
        {"kind", "KIND", "which kind NAME is, such as link, if two kinds have that name",
         .value = &kind},
        SET_OPTION(&settings),
        FORMAT_OPTION(&format),
    };
    command_line line = {
        .usage = "flitwise show NAME|FILE.yaml [OPTION]...",
        .description =
            "Describes a preset or a file of your own. It shows the rates of its links, and its\n"
            "parameters with their sources. `flitwise list` names the presets.",
        .options = options,
        .option_count = COUNT_OF(options),
        .max_operands = 1};
    options_parse(&line, argc, argv);
    if (line.operand_count == 0)
        die("show needs a name or a file; `flitwise list` names the presets");
    const char *name = line.operands[0];
    model_part part = kind ? parse_part(kind) : find_part(name);
    if (part != MODEL_PART_SYSTEM && settings.count > 0)
        die("--set changes systems, and %.80s is one of the %s; show a system that uses it", name,
            part_plurals[part]);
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
