format: 1
title: NCCL on Ampere
extends: nccl
standing: fitted
source: the runs listed in docs/accuracy.md
launch: 8.4 us
link_efficiency: 0.957
ll:
  step: 0.606 us
  max_rate: {value: 88 GB/s, prior: 87.7 GB/s}
ll128:
  base: 17.9 us
  step: 0.766 us
simple:
  step: 10.2 us
  ramp: 1.02
ring:
  copy_cost: 0.552
tree:
  efficiency: 0.728
exchange:
  efficiency: 0.957
  copy_cost: 0.253
