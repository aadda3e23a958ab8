format: 1
title: NCCL on Ampere
extends: nccl
standing: fitted
source: the runs listed in docs/accuracy.md
launch: 7.87 us
link_efficiency: 0.952
ll:
  step: 0.611 us
  max_rate: {value: 85.8 GB/s, prior: 87.7 GB/s}
simple:
  step: 5.77 us
  ramp: 1.09
tree:
  efficiency: 0.718
exchange:
  copy_cost: 0.238
