format: 1
title: NCCL on Volta
extends: nccl
standing: fitted
source: the runs listed in docs/accuracy.md
launch: 5.25 us
ll:
  max_rate: {value: 37.1 GB/s, prior: 39 GB/s}
simple:
  step: 5.19 us
  ramp: 0.291
