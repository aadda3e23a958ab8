#include "entry_page.h"

#include "common/messages.h"
#include "measure/support/allocate.h"
#include "measure/support/names.h"

#include <stdlib.h>
#include <string.h>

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
    size_t sizes = json_array_size(json_object_get(json_array_get(links, 0), "efficiencies"));
    table_column *columns = allocate(1 + sizes, sizeof *columns);
    columns[0] = (table_column){"name", "link", STYLE_TEXT};
    for (size_t i = 0; i < json_array_size(links); i++) {
        json_t *link = json_array_get(links, i);
        for (size_t j = 0; j < sizes; j++) {
            const json_t *cell = json_array_get(json_object_get(link, "efficiencies"), j);
            const char *size =
                lasting_text("%s", bytes_text(json_number_at(cell, "payload_bytes")).text);
            columns[1 + j] = (table_column){size, size, STYLE_PERCENT};
            json_object_set(link, size, json_object_get(cell, "efficiency_fraction"));
        }
    }
    print_section("Payload over bytes on the wire, by the payload's size", columns, 1 + sizes,
                  json_incref(links));
    free(columns);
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

void print_entry_page(json_t *entry, model_part part, bool shows_all)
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
