/* Reads RDMA ports from the output of ibstat and ibv_devinfo. Both print each device, then its
 * ports, and under each port one setting on each line. */
#include "measure/text/line_words.h"
#include "measure/topology/node_facts.h"

#include <string.h>

typedef struct port_listing {
    long device_line; /* 0 before the first device */
    long port_line;   /* 0 outside a port */
    bool is_ibstat;
    bool has_port; /* the current device has listed one */
    port_facts port;
    int lanes; /* from ibv_devinfo's active_width */
} port_listing;

static void end_port(port_listing *listing, node_survey *survey)
{
    if (listing->port_line == 0)
        return;
    if (listing->port.kind == PORT_KIND_UNKNOWN)
        input_fail(survey->input, listing->port_line, "this port is cut off before its link layer");
    else
        survey_add_port(survey, listing->port_line, &listing->port);
    listing->port_line = 0;
}

/* Fails the input if the last device or port was cut off. */
static void end_device(void *state, void *target)
{
    port_listing *listing = state;
    node_survey *survey = target;
    end_port(listing, survey);
    if (listing->device_line > 0 && !listing->has_port)
        input_fail(survey->input, listing->device_line, "this device is cut off before its ports");
}

static void start_port(port_listing *listing, int number, long line, node_survey *survey)
{
    end_port(listing, survey);
    port_listing next = {listing->device_line, line, listing->is_ibstat, .has_port = true,
                         .port.number = number};
    memcpy(next.port.device, listing->port.device, sizeof next.port.device);
    *listing = next;
}

/* Both tools print the link layer after the other settings, so a port that has one is complete. */
static void set_link_layer(port_listing *listing, const char *value)
{
    word layer = next_word(&value);
    if (word_in(layer, "InfiniBand IB"))
        listing->port.kind = PORT_KIND_INFINIBAND;
    else if (word_is(layer, "Ethernet"))
        listing->port.kind = PORT_KIND_ETHERNET;
    else if (word_in(layer, "Unspecified Unknown"))
        listing->port.kind = PORT_KIND_EFA;
}

static bool read_ibstat_setting(port_listing *listing, const char *text)
{
    const char *value = NULL;
    printed_number gigabits_per_s;
    if ((value = text_after(text, "State:")) != NULL)
        listing->port.is_down = !word_is(next_word(&value), "Active");
    else if ((value = text_after(text, "Link layer:")) != NULL)
        set_link_layer(listing, value);
    else if ((value = text_after(text, "Rate:")) != NULL &&
             word_to_number(next_word(&value), &gigabits_per_s))
        listing->port.rate_bits_per_s = gigabits_per_s.value * 1e9;
    return value != NULL;
}

/* Only `ibv_devinfo -v` prints the rate, as a number of lanes and the speed of each. */
static void read_speed(port_listing *listing, const char *value)
{
    printed_number lane_gigabits_per_s;
    if (listing->lanes > 0 && word_to_number(next_word(&value), &lane_gigabits_per_s) &&
        word_is(next_word(&value), "Gbps"))
        listing->port.rate_bits_per_s = listing->lanes * lane_gigabits_per_s.value * 1e9;
}

static bool read_devinfo_setting(port_listing *listing, const char *text)
{
    port_facts *port = &listing->port;
    const char *value = NULL;
    if ((value = text_after(text, "link_layer:")) != NULL)
        set_link_layer(listing, value);
    else if ((value = text_after(text, "state:")) != NULL && contains(value, "PORT_"))
        port->is_down = !contains(value, "PORT_ACTIVE");
    else if ((value = text_after(text, "active_mtu")) != NULL && count_after(value, ":") > 0)
        port->mtu_bytes = count_after(value, ":");
    else if ((value = text_after(text, "active_width")) != NULL)
        listing->lanes = count_after(value, ":");
    else if ((value = text_after(text, "active_speed:")) != NULL)
        read_speed(listing, value);
    return value != NULL;
}

/* The number in ibstat's "Port 1:" or in ibv_devinfo's "port: 1"; -1 for any other line. */
static int port_started_by(const char *text, bool is_ibstat)
{
    const char *last_colon = strrchr(text, ':');
    if (is_ibstat)
        return last_colon && last_colon[strspn(last_colon, ": ")] == '\0'
                   ? count_after(text, "Port ")
                   : -1;
    const char *rest = text_after(text, "port:"); /* "transport:" has no number */
    int64_t port = 0;
    bool has_number = rest && word_to_count(next_word(&rest), &port) && port <= NODE_MAX_PORTS;
    return has_number && next_word(&rest).length == 0 ? (int)port : -1;
}

static bool read_line(void *state, const text_line *line, void *survey)
{
    port_listing *listing = state;
    const char *quoted_name = text_after(line->text, "CA '");
    const char *name = text_after(line->text, "hca_id:");
    if (quoted_name || name) {
        end_device(listing, survey);
        *listing = (port_listing){.device_line = line->number, .is_ibstat = quoted_name != NULL};
        word_copy(quoted_name ? (word){quoted_name, strcspn(quoted_name, "'")} : next_word(&name),
                  listing->port.device, sizeof listing->port.device);
        return true;
    }
    int port = listing->device_line > 0 ? port_started_by(line->text, listing->is_ibstat) : -1;
    if (port >= 0) {
        start_port(listing, port, line->number, survey);
        return true;
    }
    if (listing->port_line == 0)
        return false;
    return listing->is_ibstat
               ? listing->port.kind == PORT_KIND_UNKNOWN && read_ibstat_setting(listing, line->text)
               : read_devinfo_setting(listing, line->text);
}

const text_format port_listing_format = {"ibstat or ibv_devinfo", sizeof(port_listing), read_line,
                                         end_device};
