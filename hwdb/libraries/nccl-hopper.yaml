format: 1
title: NCCL on Hopper
extends: nccl
standing: fitted
source: the runs listed in docs/accuracy.md
launch: 3.98 us
link_efficiency: 0.966
ll:
  step: 0.51 us
  max_rate: {value: 159 GB/s, prior: 141 GB/s}
simple:
  step: 1.83 us
  ramp: 0.506
nvls:
  base: 12.6 us
  ramp_scale: 2.23
  efficiency: {value: 0.832, prior: 0.85}
exchange:
  copy_cost: 0.251
