format: 1
title: NCCL on Pascal
extends: nccl-volta
standing: fitted
source: the runs listed in docs/accuracy.md
link_efficiency: 0.933
protocols:
  standing: published
  source: NVIDIA/nccl:src/graph/tuning.cc
  ll128: off
