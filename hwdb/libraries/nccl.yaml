format: 1
title: NCCL, on a generation of GPU that has no profile of its own
standing: fitted
source: the runs listed in docs/accuracy.md
kind: {value: nccl, standing: assumed, source: by definition}
launch: {value: 4.27 us, prior: 4 us}
graph_launch: {value: 2 us, standing: assumed, source: "no measurement; a replayed graph skips the enqueue"}
link_efficiency: {value: 0.959, prior: 0.9}
nvls_heads: {value: 8.23, prior: 16}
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
  step: {value: 0.466 us, prior: 0.4 us}
  host_efficiency: {value: 0.503, prior: 0.5}
  network_efficiency: {value: 0.282, prior: 0.5}
  max_rate: {value: 127 GB/s, prior: 100 GB/s}
  ramp: {value: 0.321, prior: 0.2}
  network_ramp: {value: 0.326, prior: 0.3}
  overlap: {value: 0.451, prior: 0.5}
single_channel:
  step_scale: {value: 0.828, prior: 0.7}
  rate: {value: 2.02 GB/s, prior: 5 GB/s}
  transport_steps: {value: 0.528, prior: 0.7}
ll128:
  over_host_links: {value: false, standing: published, source: "NVIDIA/nccl:src/graph/tuning.cc"}
  data_share: {value: 120/128, standing: published, source: "NVIDIA/nccl:src/include/device.h"}
  base: {value: 16.3 us, prior: 9 us}
  step: {value: 1.01 us, prior: 1.4 us}
  transport_steps: {value: 1.5, standing: published, source: "NVIDIA/nccl:src/graph/tuning.cc"}
  efficiency: {value: 0.694, prior: 0.9}
  network_efficiency: {value: 0.889, prior: 0.9}
  ramp: {value: 0.341, prior: 0.2}
  network_ramp: {value: 0.517, prior: 0.3}
  overlap: {value: 0.343, prior: 0.5}
simple:
  flushes: {value: true, standing: published, source: "NVIDIA/nccl:src/graph/tuning.cc"}
  base: {value: 5.3 us, prior: 5 us}
  step: {value: 2.39 us, prior: 3 us}
  transport_steps: {value: 1.2, prior: 1.5}
  ramp: {value: 0.434, prior: 0.3}
  network_ramp: {value: 0.44, prior: 0.3}
  overlap: {value: 0.24, prior: 0.5}
ring:
  copy_cost: {value: 0.5, prior: 0.4}
tree:
  step_scale: {value: 0.834, prior: 1}
  network_step_scale: {value: 2.7, prior: 1.8}
  efficiency: {value: 0.599, prior: 0.85}
  network_efficiency: {value: 0.846, prior: 0.85}
  rate_scale: {value: 0.538, prior: 0.6}
  ramp_scale: {value: 1.5, standing: assumed, source: "trees lose most at middle sizes in NVIDIA/nccl:src/graph/tuning.cc"}
  network_ramp_scale: {value: 0.807, prior: 1.5}
nvls:
  protocols: {value: [simple], standing: published, source: "NVIDIA/nccl:src/graph/tuning.cc"}
  base: {value: 15.3 us, prior: 15 us}
  efficiency: {value: 0.8, standing: assumed, source: "between Hopper and Blackwell"}
  ramp_scale: {value: 2.68, prior: 2}
nvls_tree:
  protocols: {value: [simple], standing: published, source: "NVIDIA/nccl:src/graph/tuning.cc"}
  base: {value: 13.5 us, prior: 15 us}
  network_step_scale: {value: 2.02, prior: 1.5}
  efficiency: {value: 0.79, prior: 0.8}
  network_efficiency: {value: 0.983, prior: 0.95}
  network_ramp_scale: {value: 1.32, prior: 1}
pat:
  message: {value: 2.8 us, standing: published, source: "NVIDIA/nccl:src/graph/tuning.cc"}
  protocols: {value: [simple], standing: published, source: "NVIDIA/nccl:src/graph/tuning.cc"}
  network_efficiency: {value: 0.75, standing: published, source: "NVIDIA/nccl:src/graph/tuning.cc"}
sharp:
  protocols: {value: [simple], standing: published, source: "NVIDIA/nccl:src/graph/tuning.cc"}
  network_efficiency: {value: 0.85, standing: published, source: "NVIDIA/nccl:src/graph/tuning.cc"}
  base: {value: 15 us, standing: assumed, source: "as NVLS; no measurement"}
exchange:
  copy_cost: {value: 0.394, prior: 0.4}
  message: {value: 0.262 us, prior: 0.3 us}
  queued_message: {value: 0.237 us, prior: 0.3 us}
  protocols: {value: [ll, simple], standing: published, source: "NVIDIA/nccl:src/graph/tuning.cc"}
  base: {value: 1.37 us, prior: 1 us}
  step_scale: {value: 0.514, prior: 1}
  network_step_scale: {value: 0.757, prior: 1}
  efficiency: {value: 0.935, prior: 0.9}
  network_efficiency: {value: 0.956, prior: 0.9}
  rate_scale: {value: 0.778, prior: 0.5}
  ramp_scale: {value: 1.37, prior: 1}
  network_ramp_scale: {value: 0.473, prior: 1}
send:
  protocols: {value: [ll, simple], standing: published, source: "NVIDIA/nccl:src/graph/tuning.cc"}
  efficiency: {value: 0.935, prior: 0.9}
  network_efficiency: {value: 0.959, prior: 0.9}
wide_send:
  protocols: {value: [simple], standing: published, source: "NVIDIA/nccl:src/graph/tuning.cc"}
  base: {value: 737 us, prior: 700 us}
  overlap: {value: 1, standing: derived, source: "the time is flat until then"}
  ramp_scale: {value: 0, standing: derived, source: "the time is flat until then"}
  efficiency: {value: 0.926, prior: 0.9}
interval:
  latency: {value: 0.26, standing: fitted, source: errors on runs left out of the fit}
  transfer: {value: 0.154, standing: fitted, source: errors on runs left out of the fit}
  network: {value: 0.519, standing: fitted, source: errors on runs left out of the fit}
  extrapolated: {value: 1.5, standing: assumed, source: "judgement"}
  specification: {value: 2.5, standing: assumed, source: "judgement"}
