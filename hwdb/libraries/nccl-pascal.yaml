format: 1
title: NCCL on Pascal
extends: nccl-volta
standing: fitted
source: the runs listed in docs/accuracy.md
generation: {value: pascal, standing: assumed, source: by definition}
protocols:
  standing: published
  source: NVIDIA/nccl:src/graph/tuning.cc
  ll128: off
