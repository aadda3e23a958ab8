format: 1
title: NCCL on Blackwell
extends: nccl
standing: fitted
source: the runs listed in docs/accuracy.md
launch: 6.09 us
link_efficiency: 0.931
fp8_ring_ranks: {value: 8, standing: published, source: "NVIDIA/nccl:src/enqueue.cc"}
ll:
  step: 0.969 us
  max_rate: {value: 282 GB/s, prior: 282 GB/s}
simple:
  step: 7.4 us
  ramp: 0.626
nvls:
  base: 21.2 us
  ramp_scale: 3.19
  efficiency: {value: 0.745, prior: 0.74}
exchange:
  copy_cost: 0.542
