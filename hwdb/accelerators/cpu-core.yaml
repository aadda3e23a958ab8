format: 1
title: A process on one core of a CPU, with its buffers in host memory
standing: assumed
source: a typical laptop or server, not one product
memory: 4 GiB
memory_rate: 20 GB/s
