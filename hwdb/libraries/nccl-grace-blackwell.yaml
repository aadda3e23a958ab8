format: 1
title: NCCL on Blackwell with Grace hosts
extends: nccl-blackwell
standing: fitted
source: the runs listed in docs/accuracy.md
launch: 6.97 us
nvls:
  base: 27.8 us
