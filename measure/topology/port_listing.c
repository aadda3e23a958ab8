#include "measure/topology/port_listing.h"

#include <string.h>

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

void listing_finish(port_listing *listing, node_survey *survey)
{
    end_port(listing, survey);
    if (listing->device_line > 0 && !listing->has_port)
        input_fail(survey->input, listing->device_line, "this device is cut off before its ports");
}

void listing_start_device(port_listing *listing, word name, long line, node_survey *survey)
{
    listing_finish(listing, survey);
    *listing = (port_listing){.device_line = line};
    word_copy(name, listing->port.device, sizeof listing->port.device);
}

void listing_start_port(port_listing *listing, int number, long line, node_survey *survey)
{
    end_port(listing, survey);
    port_facts port = {.number = number};
    memcpy(port.device, listing->port.device, sizeof port.device);
    listing->port = port;
    listing->port_line = line;
    listing->has_port = true;
}

void listing_set_link_layer(port_listing *listing, const char *value)
{
    word layer = next_word(&value);
    if (word_is(layer, "InfiniBand") || word_is(layer, "IB"))
        listing->port.kind = PORT_KIND_INFINIBAND;
    else if (word_is(layer, "Ethernet"))
        listing->port.kind = PORT_KIND_ETHERNET;
    else if (word_is(layer, "Unspecified") || word_is(layer, "Unknown"))
        listing->port.kind = PORT_KIND_EFA;
}
