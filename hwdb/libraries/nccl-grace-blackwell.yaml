format: 1
title: NCCL on Blackwell with Grace hosts
extends: nccl-blackwell
standing: fitted
source: the runs listed in docs/accuracy.md
launch: 7.18 us
nvls:
  base: 30.2 us
