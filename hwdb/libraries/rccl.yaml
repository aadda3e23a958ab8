format: 1
title: RCCL on MI200 and MI300
extends: nccl
standing: fitted
source: the runs listed in docs/accuracy.md
launch: 4 us
link_efficiency: 0.9
pat:
  use: on-request
ll:
  step: 0.4 us
  max_rate: 100 GB/s
simple:
  step: 3 us
  ramp: 0.3
ll128:
  step: 1.4 us
tree:
  efficiency: 0.85
exchange:
  base: 1 us
