format: 1
title: Intel's HCCL
extends: nccl
standing: fitted
source: the runs listed in docs/accuracy.md
link_efficiency: 0.978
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
