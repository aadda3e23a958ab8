format: 1
title: InfiniBand HDR, 200 Gb/s
extends: ib-ndr
standing: published
source: linux-rdma/rdma-core:libibmad/dump.c
signalling: 53.125 Gb/s
switch_latency: {value: 130 ns, standing: published, source: "Karolina cluster documentation, Network"}
radix: {value: 40, standing: published, source: "Karolina cluster documentation, Network"}
