format: 1
title: NCCL on Hopper
extends: nccl
standing: fitted
source: the runs listed in docs/accuracy.md
launch: 3.97 us
link_efficiency: 0.965
ll:
  step: 0.512 us
  max_rate: {value: 158 GB/s, prior: 141 GB/s}
simple:
  step: 1.89 us
  ramp: 0.489
nvls:
  base: 12.6 us
  ramp_scale: 2.27
  efficiency: {value: 0.832, prior: 0.85}
exchange:
  copy_cost: 0.251
