format: 1
title: NCCL on Hopper
extends: nccl
standing: fitted
source: the runs listed in docs/accuracy.md
launch: 4.01 us
link_efficiency: 0.966
ll:
  step: 0.5 us
  max_rate: {value: 158 GB/s, prior: 141 GB/s}
simple:
  step: 1.82 us
  ramp: 0.504
nvls:
  base: 12.5 us
  ramp_scale: 2.24
  efficiency: {value: 0.832, prior: 0.85}
exchange:
  copy_cost: 0.251
