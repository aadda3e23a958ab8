format: 1
title: InfiniBand NDR, 400 Gb/s
standing: published
source: linux-rdma/rdma-core:libibmad/dump.c
port: {value: infiniband, standing: assumed, source: by definition}
role: network
lanes: 4
signalling: 106.25 Gb/s
encoding: {value: 16/17, standing: derived, source: "data rate over signalling rate"}
max_payload: 4096 B
largest_mtu: 4096 B
flit: {value: 4 B, standing: published, source: "torvalds/linux:include/rdma/ib_pack.h"}
header: {value: 26 B, standing: derived, source: "LRH 8, BTH 12, ICRC 4 and VCRC 2; torvalds/linux:include/rdma/ib_pack.h"}
latency: {value: 1 us, standing: assumed, source: "0.6 us at best on HDR; nothing is published for later ones"}
switch_latency: {value: 150 ns, standing: assumed, source: "a reseller's bound for the QM9700"}
radix: {value: 64, standing: published, source: "stas00/ml-engineering:network/README.md"}
congestion_cost: {value: 0.1, standing: assumed, source: "no measurement; credits keep a busy link lossless"}
transport:
  standing: fitted
  source: the runs listed in docs/accuracy.md
  efficiency: {value: 0.975, prior: 0.96}
  step: {value: 1.95 us, prior: 2 us}
  base: {value: 2.68 us, prior: 4 us}
  flush: {value: 3.27 us, prior: 4 us}
  posting: {value: 0.418 us, prior: 0.5 us}
  message: {value: 1.02 us, prior: 0.7 us}
  ramp: {value: 1.51, prior: 1}
