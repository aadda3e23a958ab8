format: 1
title: NCCL on Blackwell
extends: nccl
standing: fitted
source: the runs listed in docs/accuracy.md
launch: 6.44 us
link_efficiency: 0.921
ll:
  step: 0.981 us
  max_rate: {value: 264 GB/s, prior: 282 GB/s}
simple:
  step: 4.99 us
  ramp: 0.479
nvls:
  base: 19.2 us
  ramp_scale: 4.2
  efficiency: {value: 0.743, prior: 0.74}
exchange:
  copy_cost: 0.779
