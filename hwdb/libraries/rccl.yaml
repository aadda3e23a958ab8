format: 1
title: RCCL on MI200 and MI300
extends: nccl
standing: fitted
source: the runs listed in docs/accuracy.md
generation: {value: cdna3, standing: assumed, source: by definition}
kind: {value: rccl, standing: assumed, source: by definition}
drives_nics: {value: false, standing: assumed, source: "as UCCL-EP, which posts from CPU threads"}
launch: 3.85 us
link_efficiency: 0.96
algorithms:
  standing: assumed
  source: judged from published timings
  pat: on-request
  direct: on
ll:
  step: 0.711 us
  max_rate: 155 GB/s
simple:
  ramp: 0.437
ring:
  copy_cost: {value: 0, standing: derived, source: "2 GPUs reach 47.7 of a link's 48 GB/s; stas00/ml-engineering:network/README.md"}
direct:
  protocols: {value: [ll], standing: assumed, source: "judged from published timings"}
  message: {value: 0.379 us, prior: 0.5 us}
  rate_scale: {value: 0.703, prior: 0.7}
