format: 1
title: NCCL, on a generation of GPU that has no profile of its own
standing: fitted
source: the runs listed in docs/accuracy.md
launch: {value: 4.77 us, prior: 4 us}
graph_launch: {value: 2 us, standing: assumed, source: "no measurement; a replayed graph skips the enqueue"}
link_efficiency: {value: 0.969, prior: 0.9}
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
  base: {value: 0.879 us, prior: 2 us}
  step: {value: 0.381 us, prior: 0.4 us}
  host_efficiency: {value: 0.537, prior: 0.5}
  network_efficiency: {value: 0.199, prior: 0.5}
  max_rate: {value: 112 GB/s, prior: 100 GB/s}
  ramp: {value: 0.551, prior: 0.2}
  network_ramp: {value: 0.473, prior: 0.3}
  overlap: {value: 0.656, prior: 0.5}
single_channel:
  step_scale: {value: 0.788, prior: 0.7}
  rate: {value: 4.85 GB/s, prior: 5 GB/s}
  transport_steps: {value: 0.356, prior: 0.7}
ll128:
  over_host_links: {value: false, standing: published, source: "NVIDIA/nccl:src/graph/tuning.cc"}
  data_share: {value: 120/128, standing: published, source: "NVIDIA/nccl:src/include/device.h"}
  base: {value: 12.1 us, prior: 9 us}
  step: {value: 1.26 us, prior: 1.4 us}
  transport_steps: {value: 1.36, prior: 1.5}
  efficiency: {value: 0.872, prior: 0.9}
  network_efficiency: {value: 0.676, prior: 0.9}
  ramp: {value: 0.638, prior: 0.2}
  network_ramp: {value: 0.994, prior: 0.3}
  overlap: {value: 0.233, prior: 0.5}
simple:
  flushes: {value: true, standing: published, source: "NVIDIA/nccl:src/graph/tuning.cc"}
  base: {value: 3.6 us, prior: 5 us}
  step: {value: 4.36 us, prior: 3 us}
  transport_steps: {value: 1.39, prior: 1.5}
  ramp: {value: 0.408, prior: 0.3}
  network_ramp: {value: 0.735, prior: 0.3}
  overlap: {value: 0.568, prior: 0.5}
ring:
  copy_cost: {value: 0.244, prior: 0.4}
tree:
  step_scale: {value: 0.852, prior: 1}
  network_step_scale: {value: 2.11, prior: 1.8}
  efficiency: {value: 0.621, prior: 0.85}
  network_efficiency: {value: 0.79, prior: 0.85}
  rate_scale: {value: 0.257, prior: 0.6}
  ramp_scale: {value: 1.49, prior: 1.5}
  network_ramp_scale: {value: 0.847, prior: 1.5}
nvls:
  protocols: {value: [simple], standing: published, source: "NVIDIA/nccl:src/graph/tuning.cc"}
  base: {value: 14.8 us, prior: 15 us}
  efficiency: {value: 0.8, prior: 0.8}
  ramp_scale: {value: 3.02, prior: 1}
nvls_tree:
  nic_ranks: {value: 8.37, prior: 16}
  protocols: {value: [simple], standing: published, source: "NVIDIA/nccl:src/graph/tuning.cc"}
  base: {value: 10.2 us, prior: 15 us}
  network_step_scale: {value: 6.14, prior: 1.5}
  efficiency: {value: 0.758, prior: 0.8}
  network_efficiency: {value: 0.982, prior: 0.95}
  network_ramp_scale: {value: 0.825, prior: 1}
pat:
  message: {value: 2.8 us, standing: published, source: "NVIDIA/nccl:src/graph/tuning.cc"}
  protocols: {value: [simple], standing: published, source: "NVIDIA/nccl:src/graph/tuning.cc"}
  network_efficiency: {value: 0.75, standing: published, source: "NVIDIA/nccl:src/graph/tuning.cc"}
sharp:
  protocols: {value: [simple], standing: published, source: "NVIDIA/nccl:src/graph/tuning.cc"}
  network_efficiency: {value: 0.85, standing: published, source: "NVIDIA/nccl:src/graph/tuning.cc"}
  base: {value: 15 us, standing: assumed, source: "as NVLS; no measurement"}
exchange:
  copy_cost: {value: 0.366, prior: 0.4}
  message: {value: 0.235 us, prior: 0.3 us}
  queued_message: {value: 0.217 us, prior: 0.3 us}
  protocols: {value: [ll, simple], standing: published, source: "NVIDIA/nccl:src/graph/tuning.cc"}
  base: {value: 1.55 us, prior: 1 us}
  step_scale: {value: 0.232, prior: 1}
  network_step_scale: {value: 0.572, prior: 1}
  efficiency: {value: 0.947, prior: 0.9}
  network_efficiency: {value: 0.969, prior: 0.9}
  rate_scale: {value: 1.06, prior: 0.5}
  ramp_scale: {value: 1.98, prior: 1}
  network_ramp_scale: {value: 0.786, prior: 1}
send:
  protocols: {value: [ll, simple], standing: published, source: "NVIDIA/nccl:src/graph/tuning.cc"}
  base: {value: 1.27 us, prior: 1 us}
  efficiency: {value: 0.958, prior: 0.9}
  network_efficiency: {value: 0.978, prior: 0.9}
  ramp_scale: {value: 0.799, prior: 1}
wide_send:
  protocols: {value: [simple], standing: published, source: "NVIDIA/nccl:src/graph/tuning.cc"}
  base: {value: 748 us, prior: 700 us}
  overlap: {value: 1, standing: derived, source: "the time is flat until then"}
  ramp_scale: {value: 0, standing: derived, source: "the time is flat until then"}
  efficiency: {value: 0.915, prior: 0.9}
interval:
  latency: {value: 0.25, standing: fitted, source: errors on runs left out of the fit}
  transfer: {value: 0.1, standing: fitted, source: errors on runs left out of the fit}
  extrapolated: {value: 1.5, standing: assumed, source: "judgement"}
  specification: {value: 2.5, standing: assumed, source: "judgement"}
