/* What ibstat and ibv_devinfo have in common: devices, their ports, and a port's settings. */
#ifndef MEASURE_PORT_LISTING_H
#define MEASURE_PORT_LISTING_H

#include "measure/text/line_words.h"
#include "measure/topology/node_facts.h"

/* Starts as all zeros. */
typedef struct port_listing {
    long device_line; /* 0 before the first device */
    long port_line;   /* 0 outside a port */
    bool has_port;
    port_facts port;
} port_listing;

void listing_start_device(port_listing *listing, word name, long line, node_survey *survey);
void listing_start_port(port_listing *listing, int number, long line, node_survey *survey);

/* Both tools print the link layer last of the settings that they always print. */
void listing_set_link_layer(port_listing *listing, const char *value);

/* Fails the input if the last device or port was cut off. */
void listing_finish(port_listing *listing, node_survey *survey);

#endif
