format: 1
title: Huawei's HCCL
extends: nccl
standing: fitted
source: the runs listed in docs/accuracy.md
launch: 1.83 us
link_efficiency: 0.966
protocols:
  standing: assumed
  source: judged from published timings
  ll128: off
algorithms:
  standing: assumed
  source: judged from published timings
  tree: on-request
  pat: off
  direct: on
  halving_doubling: on
ll:
  data_share: {value: 1, standing: assumed, source: "judged from published timings"}
  base: 0.468 us
  max_rate: 117 GB/s
simple:
  step: 9.07 us
  ramp: 0.423
ring:
  base: {value: 30.5 us, prior: 20 us}
  protocols: {value: [simple], standing: assumed, source: "judged from published timings"}
direct:
  protocols: {value: [ll], standing: assumed, source: "judged from published timings"}
  message: {value: 0.251 us, prior: 0.2 us}
  rate_scale: {value: 1.03, prior: 1}
  copy_cost: {value: 1.62, prior: 0.4}
halving_doubling:
  base: {value: 32.2 us, prior: 20 us}
  protocols: {value: [simple], standing: assumed, source: "judged from published timings"}
exchange:
  protocols: {value: [ll], standing: assumed, source: "judged from published timings"}
  message: 0.397 us
  copy_cost: 0.371
  efficiency: 0.96
  rate_scale: 0.941
