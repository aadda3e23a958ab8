#include "entry_page.h"

#include "common/aligned_table.h"
#include "measure/support/allocate.h"
#include "measure/support/names.h"
#include "measure/support/units.h"

#include <stdlib.h>
#include <string.h>

static void print_tiers(const json_t *tiers)
{
    static const table_column columns[] = {
        {"name", "tier", STYLE_TEXT},
        {"topology", "topology", STYLE_TEXT},
        {"accelerators", "accelerators", STYLE_NUMBER},
        {"links", "each has", STYLE_TEXT},
        {"one_way_bytes_per_s", "one way", STYLE_RATE},
        {"both_ways_bytes_per_s", "both ways", STYLE_RATE},
    };
    json_t *lines = json_deep_copy(tiers);
    for (size_t i = 0; i < json_array_size(lines); i++) {
        json_t *line = json_array_get(lines, i);
        json_put_formatted(line, "links", "%s x %s",
                           number_text(json_number_at(line, "links_per_accelerator")).text,
                           json_text_at(json_object_get(line, "link"), "name"));
    }
    print_section("Tiers, innermost first, with the rate of one accelerator", columns,
                  COUNT_OF(columns), lines);
}

/* A row for each link, and a column for each payload size. */
static void print_efficiencies(const json_t *links)
{
    const json_t *sizes = json_object_get(json_array_get(links, 0), "efficiencies");
    size_t size_count = json_array_size(sizes);
    short_text *headings = allocate(size_count, sizeof *headings);
    table_column *columns = allocate(1 + size_count, sizeof *columns);
    json_t *lines = json_deep_copy(links);
    columns[0] = (table_column){"name", "link", STYLE_TEXT};
    for (size_t size = 0; size < size_count; size++) {
        headings[size] = bytes_text(json_number_at(json_array_get(sizes, size), "payload_bytes"));
        columns[1 + size] = (table_column){headings[size].text, headings[size].text, STYLE_PERCENT};
        for (size_t i = 0; i < json_array_size(lines); i++) {
            json_t *line = json_array_get(lines, i);
            const json_t *point = json_array_get(json_object_get(line, "efficiencies"), size);
            json_put_number(line, headings[size].text,
                            json_number_at(point, "efficiency_fraction"));
        }
    }
    print_section("Payload over bytes on the wire, by the payload's size", columns, 1 + size_count,
                  lines);
    free(columns);
    free(headings);
}

static void print_links(const json_t *entry)
{
    static const table_column columns[] = {
        {"name", "link", STYLE_TEXT},
        {"one_way_bytes_per_s", "one way", STYLE_RATE},
        {"one_way_bits", "in bits", STYLE_NUMBER},
        {"both_ways_bytes_per_s", "both ways", STYLE_RATE},
        {"latency_us", "latency", STYLE_MICROSECONDS},
    };
    const json_t *tiers = json_object_get(entry, "tiers");
    json_t *links = json_array();
    for (size_t i = 0; i < (tiers ? json_array_size(tiers) : 1); i++) {
        json_t *link = json_copy(json_object_get(tiers ? json_array_get(tiers, i) : entry, "link"));
        json_put_formatted(link, "one_way_bits", "%s Gb/s",
                           number_text(json_number_at(link, "one_way_bytes_per_s") * 8e-9).text);
        json_array_append_new(links, link);
    }
    print_section("The rate of one link", columns, COUNT_OF(columns), json_incref(links));
    print_efficiencies(links);
    json_decref(links);
}

static bool ends_with_key(const char *name, const char *key)
{
    const char *dot = strrchr(name, '.');
    return strcmp(dot ? dot + 1 : name, key) == 0;
}

/* The short page has what describes the hardware, and whatever the user has set. */
static bool is_on_short_page(const json_t *parameter)
{
    const char *name = json_text_at(parameter, "name");
    if (ends_with_key(name, "title") || ends_with_key(name, "note") || strcmp(name, "name") == 0)
        return false;
    if (strncmp(name, "evidence.", 9) == 0 && !ends_with_key(name, "basis"))
        return false;
    const char *origin = json_text_at(parameter, "origin");
    bool is_in_library = strncmp(name, "library.", 8) == 0 || strncmp(name, "algorithms.", 11) == 0;
    if (is_in_library && !ends_with_key(name, "name") && strncmp(origin, "libraries/", 10) == 0)
        return false;
    return strcmp(origin, "default") != 0 || json_text_at(parameter, "source")[0];
}

static void add_parameter_line(json_t *lines, json_t *parameter, name_list *sources)
{
    json_t *line = json_add_row(lines);
    json_object_update(line, parameter);
    const char *text = json_text_at(parameter, "text");
    const char *source = json_text_at(parameter, "source");
    bool is_number = json_is_number(json_object_get(parameter, "value"));
    if (is_number && !text[0])
        json_put_text(
            line, "text",
            quantity_text(json_number_at(parameter, "value"), json_text_at(parameter, "unit"))
                .text);
    if (strcmp(json_text_at(parameter, "name"), "library.correction.curves") == 0)
        json_put_text(line, "text", "(see --format json)");
    if (!is_number && !source[0])
        json_object_del(line, "standing");
    if (source[0])
        json_put_formatted(line, "source", "[%zu]", 1 + name_list_position(sources, source));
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

static void print_parameters(const json_t *parameters, bool shows_all)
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
        if (shows_all || is_on_short_page(json_array_get(parameters, i)))
            add_parameter_line(lines, json_array_get(parameters, i), &sources);
    print_section(shows_all ? "Parameters" : "Parameters (--all adds the rest, with meanings)",
                  columns, COUNT_OF(columns), lines);
    print_sources(&sources);
    name_list_clear(&sources);
}

static void print_heading(const json_t *entry)
{
    print_plain(stdout, json_text_at(entry, "name"));
    printf(" (%s)%s", json_text_at(entry, "kind"), json_text_at(entry, "title")[0] ? ": " : "");
    print_plain(stdout, json_text_at(entry, "title"));
    putchar('\n');
    if (json_text_at(entry, "note")[0]) {
        print_plain(stdout, json_text_at(entry, "note"));
        putchar('\n');
    }
}

void print_entry_page(const json_t *entry, bool shows_all)
{
    print_heading(entry);
    const json_t *tiers = json_object_get(entry, "tiers");
    if (tiers)
        print_tiers(tiers);
    if (tiers || json_object_get(entry, "link"))
        print_links(entry);
    print_parameters(json_object_get(entry, "parameters"), shows_all);
}
