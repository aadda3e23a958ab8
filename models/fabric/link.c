#include "link.h"

#include "models/arithmetic.h"

#include <math.h>

double link_line_rate_bytes_per_s(const link_description *link)
{
    return link->lanes * link->signalling_bytes_per_s * link->encoding;
}

model_link link_summary(const link_description *link)
{
    /* Packets straddle fixed frames, so a frame's own overhead is a constant share. */
    double frame_share = link->frame_bytes > 0 ? link->frame_payload_bytes / link->frame_bytes : 1;
    return (model_link){
        .size = sizeof(model_link),
        .line_rate_bytes_per_s = link_line_rate_bytes_per_s(link),
        .latency_s = link->latency_s,
        .max_payload_bytes = link->max_payload_bytes,
        .header_bytes = link->header_bytes,
        .flit_bytes = link->flit_bytes,
        .fixed_efficiency = frame_share * link->efficiency,
    };
}

/* A payload is padded to whole flits. */
static double packet_wire_bytes(const model_link *link, double payload_bytes)
{
    if (payload_bytes <= 0)
        return 0;
    return ceil(payload_bytes / link->flit_bytes) * link->flit_bytes + link->header_bytes;
}

double link_message_efficiency(const model_link *link, double message_bytes)
{
    double full_bytes = link->max_payload_bytes;
    if (full_bytes <= 0)
        return link->fixed_efficiency;
    double full_packets = floor(message_bytes / full_bytes);
    double wire_bytes = full_packets * packet_wire_bytes(link, full_bytes) +
                        packet_wire_bytes(link, message_bytes - full_packets * full_bytes);
    return link->fixed_efficiency * message_bytes / wire_bytes;
}

double link_stream_efficiency(const link_description *link)
{
    model_link summary = link_summary(link);
    double payload_bytes = link->max_payload_bytes;
    if (link->transport.payload_bytes > 0)
        payload_bytes = min(payload_bytes, link->transport.payload_bytes);
    return link_message_efficiency(&summary, payload_bytes);
}

double link_payload_rate_bytes_per_s(const link_description *link)
{
    return link_line_rate_bytes_per_s(link) * link_stream_efficiency(link);
}
