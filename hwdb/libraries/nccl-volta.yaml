format: 1
title: NCCL on Volta
extends: nccl
standing: fitted
source: the runs listed in docs/accuracy.md
launch: 4 us
link_efficiency: 0.9
ll:
  max_rate: 100 GB/s
simple:
  step: 3 us
  ramp: 0.3
