format: 1
title: Gaudi 2's on-chip RoCE v2 port, wired to a peer
standing: published
source: https://docs.habana.ai/en/latest/Management_and_Monitoring/Network_Configuration/index.html
role: peer
rate: 100 Gb/s
max_payload: {value: 4096 B, standing: assumed, source: "the largest RoCE MTU"}
flit: {value: 4 B, standing: published, source: "torvalds/linux:include/rdma/ib_pack.h"}
header: {value: 82 B, standing: derived, source: "as roce-400g"}
latency: {value: 1.5 us, standing: assumed, source: "no figure is published"}
