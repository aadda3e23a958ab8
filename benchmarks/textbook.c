#include "textbook.h"

double textbook_ring_time_s(int ranks, double bytes, double latency_s, double rate_bytes_per_s)
{
    double steps = 2.0 * (ranks - 1);
    return steps * latency_s + steps / ranks * bytes / rate_bytes_per_s;
}
