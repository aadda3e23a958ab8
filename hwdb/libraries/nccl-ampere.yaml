format: 1
title: NCCL on Ampere
extends: nccl
standing: fitted
source: the runs listed in docs/accuracy.md
launch: 4 us
link_efficiency: 0.9
copy_rate: 800 GB/s
message: 0.3 us
ll:
  step: 0.4 us
  max_rate: 100 GB/s
ll128:
  base: 9 us
  step: 1.4 us
  max_rate: 400 GB/s
simple:
  base: 5 us
  step: 3 us
  ramp: 0.3
exchange:
  efficiency: 0.9
tree:
  efficiency: 0.85
