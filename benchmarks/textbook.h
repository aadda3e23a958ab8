/* The yardstick for speed. It has a file of its own so that it is not inlined. */
#ifndef BENCHMARKS_TEXTBOOK_H
#define BENCHMARKS_TEXTBOOK_H

/* A ring all-reduce: 2 (n - 1) latency + 2 (n - 1) / n x bytes / rate. */
double textbook_ring_time_s(int ranks, double bytes, double latency_s, double rate_bytes_per_s);

#endif
