format: 1
title: NCCL on Hopper
extends: nccl
standing: fitted
source: the runs listed in docs/accuracy.md
generation: {value: hopper, standing: assumed, source: by definition}
launch: 3.74 us
link_efficiency: 0.969
fp8_ring_ranks: {value: 8, standing: published, source: "NVIDIA/nccl:src/enqueue.cc"}
ll:
  step: 0.49 us
  max_rate: {value: 164 GB/s, prior: 141 GB/s}
simple:
  step: 3.65 us
  ramp: 0.569
nvls:
  base: 15.4 us
  ramp_scale: 2.14
  efficiency: {value: 0.845, prior: 0.85}
exchange:
  copy_cost: 0.299
