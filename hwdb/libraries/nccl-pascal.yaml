format: 1
title: NCCL on Pascal
extends: nccl-volta
standing: fitted
source: the runs listed in docs/accuracy.md
link_efficiency: 0.9
ll128:
  use: off
