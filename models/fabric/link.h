/* A link's rate and packet efficiency. */
#ifndef MODELS_FABRIC_LINK_H
#define MODELS_FABRIC_LINK_H

#include "description.h"

double link_line_rate_bytes_per_s(const link_description *link);

/* The public view of a link, without its name. */
model_link link_summary(const link_description *link);

/* The payload's share of the bytes on the wire, for one message. */
double link_message_efficiency(const model_link *link, double message_bytes);

/* The payload's share in a long stream of the packets that collective libraries send. */
double link_stream_efficiency(const link_description *link);

/* The line rate times link_stream_efficiency(). */
double link_payload_rate_bytes_per_s(const link_description *link);

#endif
