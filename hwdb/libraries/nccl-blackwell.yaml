format: 1
title: NCCL on Blackwell
extends: nccl
standing: fitted
source: the runs listed in docs/accuracy.md
generation: {value: blackwell, standing: assumed, source: by definition}
launch: 6.13 us
link_efficiency: 0.928
fp8_ring_ranks: {value: 8, standing: published, source: "NVIDIA/nccl:src/enqueue.cc"}
ll:
  step: 0.957 us
  max_rate: {value: 261 GB/s, prior: 282 GB/s}
simple:
  step: 7.41 us
  ramp: 0.637
nvls:
  base: 21.2 us
  ramp_scale: 3.13
  efficiency: {value: 0.746, prior: 0.74}
exchange:
  copy_cost: 0.551
