format: 1
title: NCCL on Ampere
extends: nccl
standing: fitted
source: the runs listed in docs/accuracy.md
launch: 6.9 us
link_efficiency: 0.957
tree_rate: {value: 21.2 GB/s, prior: 23.6 GB/s}
ll:
  step: 0.656 us
  max_rate: {value: 85.3 GB/s, prior: 87.7 GB/s}
simple:
  step: 9.87 us
  ramp: 0.874
tree:
  efficiency: 0.793
exchange:
  copy_cost: 0.318
