format: 1
title: NCCL on Blackwell with Grace hosts
extends: nccl-blackwell
standing: fitted
source: the runs listed in docs/accuracy.md
launch: 4 us
link_efficiency: 0.9
message: 0.3 us
ll:
  step: 0.4 us
nvls:
  base: 15 us
simple:
  step: 3 us
ll128:
  step: 1.4 us
