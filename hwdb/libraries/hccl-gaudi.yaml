format: 1
title: Intel's HCCL
extends: nccl
standing: fitted
source: the runs listed in docs/accuracy.md
link_efficiency: 0.9
ll:
  use: off
ll128:
  use: off
tree:
  use: on-request
pat:
  use: off
direct:
  use: on
hierarchical:
  use: on
