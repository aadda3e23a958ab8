format: 1
title: NCCL on Blackwell with Grace hosts
extends: nccl-blackwell
standing: fitted
source: the runs listed in docs/accuracy.md
launch: 7.57 us
link_efficiency: 0.939
ll:
  step: 1.02 us
ll128:
  step: 1.65 us
simple:
  step: 8.32 us
nvls:
  base: 28.9 us
