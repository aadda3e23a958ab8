format: 1
title: RCCL on MI200 and MI300
extends: nccl
standing: fitted
source: the runs listed in docs/accuracy.md
launch: 3.77 us
link_efficiency: 0.955
algorithms:
  standing: assumed
  source: judged from published timings
  pat: on-request
ll:
  step: 0.18 us
  max_rate: 110 GB/s
ll128:
  step: 0.91 us
simple:
  step: 3.39 us
  ramp: 0.239
ring:
  copy_cost: 0.227
tree:
  efficiency: 0.558
exchange:
  base: 1.38 us
