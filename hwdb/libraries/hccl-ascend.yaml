format: 1
title: Huawei's HCCL
extends: nccl
standing: fitted
source: the runs listed in docs/accuracy.md
kind: {value: hccl, standing: assumed, source: by definition}
launch: 1.8 us
link_efficiency: 0.901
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
  max_rate: {value: 135 GB/s, prior: 200 GB/s}
  data_share: {value: 1, standing: assumed, source: "judged from published timings"}
  base: 0.759 us
simple:
  step: 5.79 us
  base: 6.25 us
ring:
  protocols: {value: [simple], standing: assumed, source: "judged from published timings"}
  copy_cost: 0.422
direct:
  protocols: {value: [ll], standing: assumed, source: "judged from published timings"}
  message: {value: 0.236 us, prior: 0.2 us}
  rate_scale: {value: 0.652, prior: 1}
halving_doubling:
  protocols: {value: [simple], standing: assumed, source: "judged from published timings"}
exchange:
  protocols: {value: [ll], standing: assumed, source: "judged from published timings"}
  message: 0.405 us
  efficiency: 0.951
