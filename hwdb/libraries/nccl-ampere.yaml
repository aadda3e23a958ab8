format: 1
title: NCCL on Ampere
extends: nccl
standing: fitted
source: the runs listed in docs/accuracy.md
launch: 7.85 us
link_efficiency: 0.95
ll:
  step: 0.603 us
  max_rate: {value: 82.9 GB/s, prior: 87.7 GB/s}
simple:
  step: 5.85 us
  ramp: 1.07
tree:
  efficiency: 0.722
exchange:
  copy_cost: 0.239
