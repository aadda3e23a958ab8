format: 1
title: RCCL on MI200 and MI300
extends: nccl
standing: fitted
source: the runs listed in docs/accuracy.md
kind: {value: rccl, standing: assumed, source: by definition}
launch: 4 us
link_efficiency: 0.954
algorithms:
  standing: assumed
  source: judged from published timings
  pat: on-request
  direct: on
ll:
  step: 0.549 us
  max_rate: 160 GB/s
simple:
  ramp: 0.238
ring:
  copy_cost: {value: 0, standing: derived, source: "2 GPUs reach 47.7 of a link's 48 GB/s; stas00/ml-engineering:network/README.md"}
tree:
  efficiency: 0.77
direct:
  protocols: {value: [ll], standing: assumed, source: "judged from published timings"}
  message: {value: 0.402 us, prior: 0.5 us}
  rate_scale: {value: 0.736, prior: 0.7}
