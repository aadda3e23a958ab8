format: 1
title: Huawei's HCCL
extends: nccl
standing: fitted
source: the runs listed in docs/accuracy.md
launch: 4 us
link_efficiency: 0.9
copy_rate: 800 GB/s
message: 0.3 us
ll128:
  use: off
tree:
  use: on-request
pat:
  use: off
direct:
  use: on
  protocols: [ll]
halving_doubling:
  use: on
  protocols: [simple]
ring:
  protocols: [simple]
ll:
  base: 2 us
  max_rate: 100 GB/s
  efficiency: 0.9
simple:
  base: 5 us
  step: 3 us
  ramp: 0.3
exchange:
  efficiency: 0.9
  rate_scale: 0.5
