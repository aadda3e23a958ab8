format: 1
title: InfiniBand EDR, 100 Gb/s
extends: ib-ndr
standing: published
source: linux-rdma/rdma-core:libibmad/dump.c
signalling: 25.78125 Gb/s
encoding: {value: 64/66, standing: derived, source: "data rate over signalling rate"}
switch_latency: {value: 90 ns, standing: assumed, source: "unverified"}
radix: {value: 36, standing: assumed, source: "unverified"}
