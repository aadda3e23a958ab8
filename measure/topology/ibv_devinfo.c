/* ibv_devinfo. Only -v prints the rate, as a width and a lane's speed. */
#include "measure/topology/topology_formats.h"

#include "measure/topology/port_listing.h"

typedef struct devinfo_state {
    port_listing listing;
    int lanes;
} devinfo_state;

static void read_speed(devinfo_state *devinfo, const char *value)
{
    printed_number lane_gigabits_per_s;
    if (devinfo->lanes > 0 && word_to_number(next_word(&value), &lane_gigabits_per_s) &&
        word_is(next_word(&value), "Gbps"))
        devinfo->listing.port.rate_bits_per_s = devinfo->lanes * lane_gigabits_per_s.value * 1e9;
}

static bool read_setting(devinfo_state *devinfo, const char *text)
{
    port_facts *port = &devinfo->listing.port;
    const char *value = NULL;
    if ((value = text_after(text, "link_layer:")) != NULL)
        listing_set_link_layer(&devinfo->listing, value);
    else if ((value = text_after(text, "state:")) != NULL && contains(value, "PORT_"))
        port->is_down = !contains(value, "PORT_ACTIVE");
    else if ((value = text_after(text, "active_mtu")) != NULL && count_after(value, ":") > 0)
        port->mtu_bytes = count_after(value, ":");
    else if ((value = text_after(text, "active_width")) != NULL)
        devinfo->lanes = count_after(value, ":");
    else if ((value = text_after(text, "active_speed:")) != NULL)
        read_speed(devinfo, value);
    return value != NULL;
}

static bool read_line(void *state, const text_line *line, void *survey)
{
    devinfo_state *devinfo = state;
    port_listing *listing = &devinfo->listing;
    const char *name = text_after(line->text, "hca_id:");
    if (name != NULL) {
        listing_start_device(listing, next_word(&name), line->number, survey);
        return true;
    }
    /* "transport:" ends the same way, but no number follows it. */
    const char *number = listing->device_line > 0 ? text_after(line->text, "port:") : NULL;
    int64_t port = 0;
    if (number != NULL && word_to_count(next_word(&number), &port) && port <= NODE_MAX_PORTS &&
        next_word(&number).length == 0) {
        listing_start_port(listing, (int)port, line->number, survey);
        devinfo->lanes = 0;
        return true;
    }
    return listing->port_line > 0 && read_setting(devinfo, line->text);
}

static void finish(void *state, void *survey)
{
    listing_finish(&((devinfo_state *)state)->listing, survey);
}

const text_format ibv_devinfo_format = {"ibv_devinfo", sizeof(devinfo_state), read_line, finish};
