format: 1
title: Intel's HCCL
extends: nccl
standing: fitted
source: the runs listed in docs/accuracy.md
kind: {value: hccl, standing: assumed, source: by definition}
protocols:
  standing: assumed
  source: judged from published timings
  ll: off
  ll128: off
algorithms:
  standing: assumed
  source: judged from published timings
  tree: on-request
  pat: off
  direct: on
  hierarchical: on
  halving_doubling: on
simple:
  ramp: {value: 0, standing: assumed, source: "its collectives are scheduled by hardware, and reach the link rate by 32 MiB"}
  network_ramp: {value: 0, standing: assumed, source: "its collectives are scheduled by hardware, and reach the link rate by 32 MiB"}
  step: 3.66 us
