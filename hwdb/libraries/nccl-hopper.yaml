format: 1
title: NCCL on Hopper
extends: nccl
standing: fitted
source: the runs listed in docs/accuracy.md
launch: 4.38 us
link_efficiency: 0.982
ll:
  step: 0.534 us
  max_rate: {value: 164 GB/s, prior: 141 GB/s}
ll128:
  base: 7.55 us
  step: 1.14 us
simple:
  step: 5.05 us
  ramp: 0.472
ring:
  copy_cost: 0.543
nvls:
  base: 10.4 us
  efficiency: {value: 0.837, prior: 0.85}
exchange:
  efficiency: 0.932
  copy_cost: 0.259
