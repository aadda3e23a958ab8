format: 1
title: NCCL on Blackwell
extends: nccl
standing: fitted
source: the runs listed in docs/accuracy.md
launch: 6.45 us
link_efficiency: 0.92
ll:
  step: 0.967 us
  max_rate: {value: 262 GB/s, prior: 282 GB/s}
simple:
  step: 5.06 us
  ramp: 0.469
nvls:
  base: 18.3 us
  ramp_scale: 4.09
  efficiency: {value: 0.74, prior: 0.74}
exchange:
  copy_cost: 0.781
