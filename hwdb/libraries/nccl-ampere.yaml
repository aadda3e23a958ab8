format: 1
title: NCCL on Ampere
extends: nccl
standing: fitted
source: the runs listed in docs/accuracy.md
generation: {value: ampere, standing: assumed, source: by definition}
launch: 6.91 us
link_efficiency: 0.957
tree_rate: {value: 21.4 GB/s, prior: 23.6 GB/s}
ll:
  step: 0.655 us
  max_rate: {value: 80.1 GB/s, prior: 87.7 GB/s}
simple:
  step: 8.87 us
  ramp: 0.993
tree:
  efficiency: 0.847
exchange:
  copy_cost: 0.314
