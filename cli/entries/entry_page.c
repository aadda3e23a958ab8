/* What `flitwise show` prints for people: an entry's tiers, links, parameters and sources. */
#include "entry.h"

#include "common/table.h"
#include "measure/support/allocate.h"
#include "measure/support/names.h"
#include "measure/support/units.h"

#include <math.h>
#include <string.h>

static void print_tiers(const entry *shown)
{
    static const table_column columns[] = {
        {"name", "tier", STYLE_TEXT},
        {"topology", "topology", STYLE_TEXT},
        {"accelerators", "accelerators", STYLE_NUMBER},
        {"links", "each has", STYLE_TEXT},
        {"one_way_bytes_per_s", "one way", STYLE_RATE},
        {"both_ways_bytes_per_s", "both ways", STYLE_RATE},
    };
    json_t *lines = json_array();
    for (int i = 0; i < shown->tier_count; i++)
        json_put_formatted(add_tier_row(lines, &shown->tiers[i], &shown->links[i]), "links",
                           "%s x %s", number_text(shown->tiers[i].links_per_accelerator).text,
                           shown->links[i].name);
    print_section("Tiers, innermost first, with the rate of one accelerator", columns,
                  COUNT_OF(columns), lines);
}

static void print_links(const entry *shown)
{
    static const table_column columns[] = {
        {"name", "link", STYLE_TEXT},
        {"one_way_bytes_per_s", "one way", STYLE_RATE},
        {"one_way_bits", "in bits", STYLE_NUMBER},
        {"both_ways_bytes_per_s", "both ways", STYLE_RATE},
        {"latency_us", "latency", STYLE_MICROSECONDS},
    };
    json_t *lines = json_array();
    for (const model_link *link = shown->links; link < shown->links + shown->link_count; link++) {
        json_t *line = json_add_row(lines);
        json_put_text(line, "name", link->name);
        put_rates(line, link->line_rate_bytes_per_s);
        json_put_formatted(line, "one_way_bits", "%s Gb/s",
                           number_text(link->line_rate_bytes_per_s * 8e-9).text);
        json_put_number(line, "latency_us", link->latency_s * 1e6);
    }
    print_section("The rate of one link", columns, COUNT_OF(columns), lines);
}

/* A row for each link, and a column for each payload size. */
static void print_efficiencies(const entry *shown)
{
    short_text headings[COUNT_OF(PAYLOAD_BYTES)];
    table_column columns[1 + COUNT_OF(PAYLOAD_BYTES)] = {{"name", "link", STYLE_TEXT}};
    for (size_t i = 0; i < COUNT_OF(PAYLOAD_BYTES); i++) {
        headings[i] = bytes_text(PAYLOAD_BYTES[i]);
        columns[1 + i] = (table_column){headings[i].text, headings[i].text, STYLE_PERCENT};
    }
    json_t *lines = json_array();
    for (const model_link *link = shown->links; link < shown->links + shown->link_count; link++) {
        json_t *line = json_add_row(lines);
        json_put_text(line, "name", link->name);
        for (size_t i = 0; i < COUNT_OF(PAYLOAD_BYTES); i++)
            json_put_number(line, headings[i].text, model_link_efficiency(link, PAYLOAD_BYTES[i]));
    }
    print_section("Payload over bytes on the wire, by the payload's size", columns,
                  COUNT_OF(columns), lines);
}

static bool ends_with_key(const char *name, const char *key)
{
    const char *dot = strrchr(name, '.');
    return strcmp(dot ? dot + 1 : name, key) == 0;
}

/* Without --all, the page has the hardware's parameters and whatever the user set. It leaves out
 * the heading's text, the library's stock constants, and defaults that cite no source. */
static bool is_on_short_page(const entry *shown, const model_parameter *parameter)
{
    const char *name = parameter->name;
    if (ends_with_key(name, "title") || ends_with_key(name, "note") || strcmp(name, "name") == 0)
        return false;
    if (strncmp(name, "evidence.", 9) == 0 && !ends_with_key(name, "basis"))
        return false;
    const char *origin = parameter->origin;
    /* A system holds every framework, and each has a page of its own. */
    for (model_part part = MODEL_PART_FRAMEWORK; model_stock_name(part, 0); part++)
        if (part != shown->part && strstr(origin, part_plural(part)) == origin)
            return false;
    bool is_in_library = strncmp(name, "library.", 8) == 0 || strncmp(name, "algorithms.", 11) == 0;
    if (is_in_library && !ends_with_key(name, "name") && strncmp(origin, "libraries/", 10) == 0)
        return false;
    return strcmp(origin, "default") != 0 || parameter->source[0];
}

/* Sources are long, so a line gives only a footnote number: the source's place in `sources`. */
static void add_parameter_line(json_t *lines, const model_parameter *parameter, name_list *sources)
{
    json_t *line = add_parameter_row(lines, parameter);
    bool is_number = isfinite(parameter->value);
    if (is_number && !parameter->text[0])
        json_put_text(line, "text", quantity_text(parameter->value, parameter->unit).text);
    if (strcmp(parameter->name, "library.correction.curves") == 0)
        json_put_text(line, "text", "(see --format json)");
    if (parameter->source[0])
        json_put_formatted(line, "source", "[%zu]",
                           1 + name_list_position(sources, parameter->source));
    else if (!is_number)
        json_put_text(line, "standing", NULL);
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

static void print_parameters(const entry *shown, bool shows_all)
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
    for (size_t i = 0; i < shown->parameter_count; i++)
        if (shows_all || is_on_short_page(shown, &shown->parameters[i]))
            add_parameter_line(lines, &shown->parameters[i], &sources);
    print_section(shows_all ? "Parameters" : "Parameters (--all adds the rest, with meanings)",
                  columns, COUNT_OF(columns), lines);
    print_sources(&sources);
    name_list_clear(&sources);
}

static void print_heading(const entry *shown)
{
    const char *title = entry_parameter(shown, "title").text;
    const char *note = entry_parameter(shown, "note").text;
    print_plain(stdout, entry_parameter(shown, "name").text);
    printf(" (%s)%s", model_word(MODEL_WORDS_PART, (int)shown->part), title[0] ? ": " : "");
    print_plain(stdout, title);
    putchar('\n');
    if (note[0]) {
        print_plain(stdout, note);
        putchar('\n');
    }
}

void print_entry_page(const entry *shown, bool shows_all)
{
    print_heading(shown);
    print_tiers(shown);
    print_links(shown);
    print_efficiencies(shown);
    print_parameters(shown, shows_all);
}
