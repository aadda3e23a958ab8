format: 1
title: HPE Slingshot 11, 200 Gb/s
standing: published
source: olcf/olcf-user-docs:systems/frontier_user_guide.rst
note: No packet format is public, so its efficiency is assumed, and what libraries attain is fitted.
role: network
rate: 200 Gb/s
efficiency: {value: 0.97, standing: assumed, source: "between RoCE at MTU 1024 and at 4096"}
latency: {value: 1.5 us, standing: assumed, source: "unverified"}
switch_latency: {value: 0.35 us, standing: assumed, source: "unverified"}
radix: {value: 64, standing: assumed, source: "unverified"}
congestion_cost: {value: 0.1, standing: assumed, source: "no measurement; as InfiniBand"}
transport:
  standing: fitted
  source: the runs listed in docs/accuracy.md
  efficiency: {value: 0.972, prior: 0.96}
  step: {value: 3.28 us, prior: 2 us}
  base: {value: 0.466 us, prior: 4 us}
  flush: {value: 2.1 us, prior: 4 us}
  posting: {value: 1.14 us, prior: 0.5 us}
  message: {value: 0.7 us, standing: assumed, source: "as InfiniBand"}
  ramp: {value: 2.24, prior: 1}
