format: 1
title: NCCL on Volta
extends: nccl
standing: fitted
source: the runs listed in docs/accuracy.md
launch: 8.38 us
ll:
  max_rate: {value: 36.4 GB/s, prior: 39 GB/s}
simple:
  step: 8.55 us
  ramp: 0.313
