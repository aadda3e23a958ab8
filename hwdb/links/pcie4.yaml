format: 1
title: PCIe Gen4 x16; set `lanes` for another width
standing: published
source: pcie-bench/pcie-model:model/pcie.py
role: host
lanes: 16
signalling: 16 GT/s
encoding: 128/130
flit: 4 B
header: 24 B # framing, sequence number and LCRC 8, and a write's header 16
max_payload: {value: 256 B, standing: assumed, source: "unverified; typical of GPUs"}
latency: {value: 0.45 us, standing: published, source: "local-inference-lab/rtx6kpro:hardware/pcie-bandwidth.md"}
staging:
  rate: {value: 55.6 GB/s, prior: 60 GB/s, standing: fitted, source: the runs listed in docs/accuracy.md}
  efficiency: {value: 0.7, standing: assumed, source: "no measurement; the bytes cross the root complex twice"}
  latency: {value: 2 us, standing: assumed, source: "no measurement of a collective; a flag is polled in host memory"}
root_efficiency: {value: 0.645, prior: 0.75, standing: fitted, source: the runs listed in docs/accuracy.md}
transport:
  standing: fitted
  source: the runs listed in docs/accuracy.md
  efficiency: {value: 0.762, prior: 0.7}
  step: {value: 0.435 us, prior: 0.7 us}
  flush: {value: 1.61 us, prior: 2 us}
  ramp: {value: 0.471, prior: 1}
  lone_efficiency: {value: 0.845, prior: 0.9}
