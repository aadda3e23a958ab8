format: 1
title: NCCL on Volta
extends: nccl
standing: fitted
source: the runs listed in docs/accuracy.md
generation: {value: volta, standing: assumed, source: by definition}
launch: 4.82 us
tree_rate: {value: 9.01 GB/s, prior: 18.5 GB/s}
ll:
  max_rate: {value: 39 GB/s, standing: published, source: "NVIDIA/nccl:src/graph/tuning.cc"}
simple:
  step: 6.2 us
  ramp: 0.499
