format: 1
title: NCCL on Blackwell
extends: nccl
standing: fitted
source: the runs listed in docs/accuracy.md
launch: 6.99 us
link_efficiency: 0.94
ll:
  step: 0.957 us
  max_rate: {value: 263 GB/s, prior: 282 GB/s}
ll128:
  base: 10.5 us
  step: 1.53 us
simple:
  step: 8.45 us
  ramp: 0.602
ring:
  copy_cost: 0.506
nvls:
  base: 20.8 us
  efficiency: {value: 0.622, prior: 0.74}
exchange:
  efficiency: 0.949
  copy_cost: 0.701
