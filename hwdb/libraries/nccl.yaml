format: 1
title: NCCL, on a generation of GPU that has no profile of its own
standing: fitted
source: the runs listed in docs/accuracy.md
launch: {value: 4.28 us, prior: 4 us}
graph_launch: {value: 2 us, standing: assumed, source: "no measurement; a replayed graph skips the enqueue"}
link_efficiency: {value: 0.959, prior: 0.9}
nvls_heads: {value: 8.24, prior: 16}
channels: {value: 32, standing: assumed, source: "16 to 64, by generation and topology"}
channel_rate: {value: 25.1 GB/s, prior: 25 GB/s}
protocols:
  standing: published
  source: NVIDIA/nccl:src/graph/tuning.cc
  ll: on
  ll128: on
  simple: on
algorithms:
  standing: published
  source: NVIDIA/nccl:src/graph/tuning.cc
  wide_send: on
  ring: on
  tree: on
  nvls: on
  nvls_tree: on
  pat: on
  sharp: on-request
  exchange: on
  send: on
ll:
  data_share: {value: 4/8, standing: published, source: "NVIDIA/nccl:src/include/device.h"}
  base: {value: 1.42 us, prior: 2 us}
  step: {value: 0.467 us, prior: 0.4 us}
  host_efficiency: {value: 0.501, prior: 0.5}
  network_efficiency: {value: 0.284, prior: 0.5}
  max_rate: {value: 129 GB/s, prior: 100 GB/s}
  ramp: {value: 0.317, prior: 0.2}
  network_ramp: {value: 0.322, prior: 0.3}
  overlap: {value: 0.454, prior: 0.5}
single_channel:
  step_scale: {value: 0.823, prior: 0.7}
  rate: {value: 2.07 GB/s, prior: 5 GB/s}
  transport_steps: {value: 0.525, prior: 0.7}
ll128:
  over_host_links: {value: false, standing: published, source: "NVIDIA/nccl:src/graph/tuning.cc"}
  data_share: {value: 120/128, standing: published, source: "NVIDIA/nccl:src/include/device.h"}
  base: {value: 16.5 us, prior: 9 us}
  step: {value: 0.95 us, prior: 1.4 us}
  transport_steps: {value: 1.5, standing: published, source: "NVIDIA/nccl:src/graph/tuning.cc"}
  efficiency: {value: 0.705, prior: 0.9}
  network_efficiency: {value: 0.892, prior: 0.9}
  ramp: {value: 0.358, prior: 0.2}
  network_ramp: {value: 0.522, prior: 0.3}
  overlap: {value: 0.345, prior: 0.5}
simple:
  flushes: {value: true, standing: published, source: "NVIDIA/nccl:src/graph/tuning.cc"}
  base: {value: 5.38 us, prior: 5 us}
  step: {value: 2.4 us, prior: 3 us}
  transport_steps: {value: 1.18, prior: 1.5}
  ramp: {value: 0.431, prior: 0.3}
  network_ramp: {value: 0.433, prior: 0.3}
  overlap: {value: 0.243, prior: 0.5}
ring:
  copy_cost: {value: 0.503, prior: 0.4}
tree:
  step_scale: {value: 0.956, prior: 1}
  network_step_scale: {value: 2.73, prior: 1.8}
  efficiency: {value: 0.61, prior: 0.85}
  network_efficiency: {value: 0.86, prior: 0.85}
  rate_scale: {value: 0.532, prior: 0.6}
  ramp_scale: {value: 1.5, standing: assumed, source: "trees lose most at middle sizes in NVIDIA/nccl:src/graph/tuning.cc"}
  network_ramp_scale: {value: 0.84, prior: 1.5}
nvls:
  protocols: {value: [simple], standing: published, source: "NVIDIA/nccl:src/graph/tuning.cc"}
  base: {value: 15.1 us, prior: 15 us}
  efficiency: {value: 0.8, standing: assumed, source: "between Hopper and Blackwell"}
  ramp_scale: {value: 2.68, prior: 2}
nvls_tree:
  protocols: {value: [simple], standing: published, source: "NVIDIA/nccl:src/graph/tuning.cc"}
  base: {value: 13.6 us, prior: 15 us}
  network_step_scale: {value: 2.04, prior: 1.5}
  efficiency: {value: 0.791, prior: 0.8}
  network_efficiency: {value: 0.983, prior: 0.95}
  network_ramp_scale: {value: 1.34, prior: 1}
pat:
  message: {value: 2.8 us, standing: published, source: "NVIDIA/nccl:src/graph/tuning.cc"}
  protocols: {value: [simple], standing: published, source: "NVIDIA/nccl:src/graph/tuning.cc"}
  network_efficiency: {value: 0.75, standing: published, source: "NVIDIA/nccl:src/graph/tuning.cc"}
sharp:
  protocols: {value: [simple], standing: published, source: "NVIDIA/nccl:src/graph/tuning.cc"}
  network_efficiency: {value: 0.85, standing: published, source: "NVIDIA/nccl:src/graph/tuning.cc"}
  base: {value: 15 us, standing: assumed, source: "as NVLS; no measurement"}
exchange:
  copy_cost: {value: 0.393, prior: 0.4}
  message: {value: 0.263 us, prior: 0.3 us}
  queued_message: {value: 0.237 us, prior: 0.3 us}
  protocols: {value: [ll, simple], standing: published, source: "NVIDIA/nccl:src/graph/tuning.cc"}
  base: {value: 1.37 us, prior: 1 us}
  step_scale: {value: 0.507, prior: 1}
  network_step_scale: {value: 0.761, prior: 1}
  efficiency: {value: 0.935, prior: 0.9}
  network_efficiency: {value: 0.956, prior: 0.9}
  rate_scale: {value: 0.781, prior: 0.5}
  ramp_scale: {value: 1.38, prior: 1}
  network_ramp_scale: {value: 0.48, prior: 1}
send:
  protocols: {value: [ll, simple], standing: published, source: "NVIDIA/nccl:src/graph/tuning.cc"}
  efficiency: {value: 0.936, prior: 0.9}
  network_efficiency: {value: 0.959, prior: 0.9}
wide_send:
  protocols: {value: [simple], standing: published, source: "NVIDIA/nccl:src/graph/tuning.cc"}
  base: {value: 736 us, prior: 700 us}
  overlap: {value: 1, standing: derived, source: "the time is flat until then"}
  ramp_scale: {value: 0, standing: derived, source: "the time is flat until then"}
  efficiency: {value: 0.926, prior: 0.9}
interval:
  latency: {value: 0.259, standing: fitted, source: errors on runs left out of the fit}
  transfer: {value: 0.154, standing: fitted, source: errors on runs left out of the fit}
  network: {value: 0.518, standing: fitted, source: errors on runs left out of the fit}
  extrapolated: {value: 1.5, standing: assumed, source: "judgement"}
  specification: {value: 2.5, standing: assumed, source: "judgement"}
