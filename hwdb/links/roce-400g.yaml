format: 1
title: RoCE v2 on 400G Ethernet
extends: ib-ndr
standing: published
source: torvalds/linux:include/rdma/ib_addr.h
port: {value: ethernet, standing: assumed, source: by definition}
lanes: {value: 4, standing: assumed, source: "the usual port"}
encoding: {value: 1, standing: derived, source: "a port's rate is net of encoding"}
rate: {value: 400 Gb/s, standing: published, source: "stas00/ml-engineering:network/README.md"}
max_payload: {value: 4096 B, standing: assumed, source: "jumbo frames, as clusters are usually set up"}
# Preamble 8, Ethernet 14, IPv4 20, UDP 8, BTH 12, ICRC 4, FCS 4 and the gap 12. A VLAN adds 4.
header: {value: 82 B, standing: derived, source: "pcie-bench/pcie-model:model/eth.py; torvalds/linux:include/rdma/ib_pack.h"}
latency: {value: 2 us, standing: assumed, source: "2-5 us end to end; https://losslessnetwork.com/learn/roce-v2/understanding-rocev2"}
switch_latency: {value: 0.6 us, standing: assumed, source: "unverified; 0.4-1 us"}
congestion_cost: {value: 0.4, standing: assumed, source: "no measurement; pauses and rate cuts also slow flows that were not at fault"}
transport:
  standing: fitted
  source: the runs listed in docs/accuracy.md
  step: 1.22 us
  efficiency: 0.981
