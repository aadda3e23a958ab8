/* ibstat, from infiniband-diags. */
#include "measure/topology/topology_formats.h"

#include "measure/topology/port_listing.h"

#include <string.h>

static bool read_setting(port_listing *listing, const char *text)
{
    const char *value = NULL;
    printed_number gigabits_per_s;
    if ((value = text_after(text, "State:")) != NULL)
        listing->port.is_down = !word_is(next_word(&value), "Active");
    else if ((value = text_after(text, "Link layer:")) != NULL)
        listing_set_link_layer(listing, value);
    else if ((value = text_after(text, "Rate:")) != NULL &&
             word_to_number(next_word(&value), &gigabits_per_s))
        listing->port.rate_bits_per_s = gigabits_per_s.value * 1e9;
    return value != NULL;
}

static bool read_line(void *state, const text_line *line, void *survey)
{
    port_listing *listing = state;
    const char *name = text_after(line->text, "CA '");
    if (name != NULL) {
        listing_start_device(listing, (word){name, strcspn(name, "'")}, line->number, survey);
        return true;
    }
    int port = listing->device_line > 0 ? count_after(line->text, "Port ") : -1;
    const char *last_colon = strrchr(line->text, ':');
    if (port >= 0 && last_colon != NULL && last_colon[strspn(last_colon, ": ")] == '\0') {
        listing_start_port(listing, port, line->number, survey);
        return true;
    }
    bool in_port = listing->port_line > 0 && listing->port.kind == PORT_KIND_UNKNOWN;
    return in_port && read_setting(listing, line->text);
}

static void finish(void *state, void *survey)
{
    listing_finish(state, survey);
}

const text_format ibstat_format = {"ibstat", sizeof(port_listing), read_line, finish};
