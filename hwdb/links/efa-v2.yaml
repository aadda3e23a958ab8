format: 1
title: AWS EFA v2 (p5), 100 Gb/s
standing: published
source: stas00/ml-engineering:network/README.md
note: No packet format is public, so its efficiency is derived from one measured device.
role: network
rate: 100 Gb/s
efficiency: {value: 0.98, standing: derived, source: "a p5 node reaches 392 of 400 GB/s in an all-reduce; one p5en device reached 96.9%"}
latency: {value: 15 us, standing: assumed, source: "unverified"}
switch_latency: {value: 0.6 us, standing: assumed, source: "as RoCE"}
congestion_cost: {value: 0.2, standing: assumed, source: "no measurement; SRD sprays packets over many paths"}
transport:
  standing: fitted
  source: the runs listed in docs/accuracy.md
  efficiency: {value: 0.966, prior: 0.96}
  step: {value: 10.4 us, prior: 6 us}
  base: {value: 4.61 us, prior: 4 us}
  flush: {value: 33.8 us, prior: 10 us}
  posting: {value: 0.458 us, prior: 0.5 us}
  message: {value: 2 us, standing: assumed, source: "no measurement"}
  ramp: {value: 0.264, prior: 1}
