format: 1
title: HPE Slingshot 11, 200 Gb/s
extends: roce-400g
standing: published
source: olcf/olcf-user-docs:systems/frontier_user_guide.rst
needs_proxy: {value: true, standing: assumed, source: "no kernel is known to drive it"}
port: {value: other, standing: assumed, source: by definition}
note: No packet format is public, so its efficiency is assumed to be RoCE v2's.
rate: 200 Gb/s
header: {value: 82 B, standing: assumed, source: "as RoCE v2"}
largest_mtu: {value: 0 B, standing: assumed, source: "none is known"}
latency: {value: 1.5 us, standing: assumed, source: "unverified"}
switch_latency: {value: 0.35 us, standing: assumed, source: "unverified"}
radix: {value: 64, standing: assumed, source: "unverified"}
congestion_cost: {value: 0.1, standing: assumed, source: "no measurement; as InfiniBand"}
transport:
  standing: fitted
  source: the runs listed in docs/accuracy.md
  step: 1.04 us
  flush: 3.59 us
  posting: 0.653 us
  ramp: 2.6
  base: 1.49 us
  message: 1.36 us
