format: 1
title: Shared memory between two processes of a host
standing: assumed
source: bounds that no core beats, even in its caches; the library's max_rate and steps hold the usual costs
role: peer
rate: 400 GB/s
latency: 20 ns
