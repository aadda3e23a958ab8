format: 1
title: NCCL, on a generation of GPU that has no profile of its own
standing: fitted
source: the runs listed in docs/accuracy.md
launch: {value: 4 us, prior: 4 us}
graph_launch: {value: 2 us, standing: assumed, source: "no measurement; a replayed graph skips the enqueue"}
message: {value: 0.3 us, prior: 0.3 us}
link_efficiency: {value: 0.9, prior: 0.9}
copy_rate: {value: 800 GB/s, prior: 800 GB/s}
channels: {value: 32, standing: assumed, source: "16 to 64, by generation and topology"}
channel_rate: {value: 25 GB/s, standing: assumed, source: "20-40 GB/s a channel in NVIDIA/nccl:src/graph/tuning.cc"}
interval:
  latency: {value: 0.25, standing: fitted, source: errors on runs left out of the fit}
  transfer: {value: 0.1, standing: fitted, source: errors on runs left out of the fit}
  extrapolated: {value: 1.5, standing: assumed, source: "judgement"}
  specification: {value: 2.5, standing: assumed, source: "judgement"}
ll:
  use: on
  data_share: {value: 4/8, standing: published, source: "NVIDIA/nccl:src/include/device.h"}
  base: {value: 2 us, prior: 2 us}
  step: {value: 0.4 us, prior: 0.4 us}
  efficiency: {value: 0.9, prior: 0.9}
  host_efficiency: {value: 0.5, prior: 0.5}
  network_efficiency: {value: 0.5, prior: 0.5}
  max_rate: {value: 100 GB/s, prior: 100 GB/s}
  ramp: {value: 0.2, prior: 0.2}
  network_ramp: {value: 0.3, prior: 0.3}
  overlap: {value: 0.5, prior: 0.5}
ll128:
  use: on
  over_host_links: false
  data_share: {value: 120/128, standing: published, source: "NVIDIA/nccl:src/include/device.h"}
  base: {value: 9 us, prior: 9 us}
  step: {value: 1.4 us, prior: 1.4 us}
  transport_steps: {value: 1.5, prior: 1.5}
  efficiency: {value: 0.9, prior: 0.9}
  network_efficiency: {value: 0.9, prior: 0.9}
  max_rate: {value: 400 GB/s, prior: 400 GB/s}
  ramp: {value: 0.2, prior: 0.2}
  network_ramp: {value: 0.3, prior: 0.3}
  overlap: {value: 0.5, prior: 0.5}
simple:
  use: on
  base: {value: 5 us, prior: 5 us}
  step: {value: 3 us, prior: 3 us}
  transport_steps: {value: 3, prior: 3}
  ramp: {value: 0.3, prior: 0.3}
  network_ramp: {value: 0.3, prior: 0.3}
  overlap: {value: 0.5, prior: 0.5}
ring:
  use: on
tree:
  use: on
  step_scale: {value: 1, prior: 1}
  network_step_scale: {value: 1.8, prior: 1.8}
  efficiency: {value: 0.85, prior: 0.85}
  network_efficiency: {value: 0.85, prior: 0.85}
  rate_scale: {value: 0.6, prior: 0.6}
  ramp_scale: {value: 1.5, prior: 1.5}
  network_ramp_scale: {value: 1.5, prior: 1.5}
nvls:
  use: on
  protocols: [simple]
  base: {value: 15 us, prior: 15 us}
  efficiency: {value: 0.8, prior: 0.8}
  ramp_scale: {value: 1, prior: 1}
nvls_tree:
  use: on
  protocols: [simple]
  base: {value: 15 us, prior: 15 us}
  network_step_scale: {value: 1.5, prior: 1.5}
  efficiency: {value: 0.8, prior: 0.8}
  network_efficiency: {value: 0.95, prior: 0.95}
  network_ramp_scale: {value: 1, prior: 1}
pat:
  use: on
  protocols: [simple]
  network_efficiency: {value: 0.75, standing: published, source: "NVIDIA/nccl:src/graph/tuning.cc"}
sharp:
  use: on-request
  protocols: [simple]
  network_efficiency: {value: 0.85, standing: published, source: "NVIDIA/nccl:src/graph/tuning.cc"}
  base: {value: 15 us, standing: assumed, source: "as NVLS; no measurement"}
exchange:
  use: on
  protocols: [ll, simple]
  base: {value: 1 us, prior: 1 us}
  step_scale: {value: 1, prior: 1}
  network_step_scale: {value: 1, prior: 1}
  efficiency: {value: 0.9, prior: 0.9}
  network_efficiency: {value: 0.9, prior: 0.9}
  rate_scale: {value: 0.5, prior: 0.5}
  ramp_scale: {value: 1, prior: 1}
  network_ramp_scale: {value: 1, prior: 1}
send:
  use: on
  protocols: [ll, simple]
  base: {value: 1 us, prior: 1 us}
  efficiency: {value: 0.9, prior: 0.9}
  network_efficiency: {value: 0.9, prior: 0.9}
  rate_scale: {value: 0.3, prior: 0.3}
  ramp_scale: {value: 1, prior: 1}
