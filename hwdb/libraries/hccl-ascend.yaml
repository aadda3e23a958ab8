format: 1
title: Huawei's HCCL
extends: nccl
standing: fitted
source: the runs listed in docs/accuracy.md
kind: {value: hccl, standing: assumed, source: by definition}
launch: 2.39 us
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
  max_rate: {value: 121 GB/s, prior: 200 GB/s}
  data_share: {value: 1, standing: assumed, source: "judged from published timings"}
  base: 1.23 us
simple:
  step: 6.27 us
ring:
  protocols: {value: [simple], standing: assumed, source: "judged from published timings"}
direct:
  protocols: {value: [ll], standing: assumed, source: "judged from published timings"}
  message: {value: 0.2 us, standing: assumed, source: "judged from published timings"}
  rate_scale: {value: 0.789, prior: 1}
halving_doubling:
  protocols: {value: [simple], standing: assumed, source: "judged from published timings"}
exchange:
  protocols: {value: [ll], standing: assumed, source: "judged from published timings"}
