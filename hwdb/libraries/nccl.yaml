format: 1
title: NCCL, on a generation of GPU that has no profile of its own
standing: fitted
source: the runs listed in docs/accuracy.md
kind: {value: nccl, standing: assumed, source: by definition}
launch: {value: 4.31 us, prior: 4 us}
graph_launch: {value: 2 us, standing: assumed, source: "no measurement; a replayed graph skips the enqueue"}
link_efficiency: {value: 0.96, prior: 0.9}
nvls_heads: {value: 8, standing: assumed, source: "one for each GPU of an HGX board; runs on 72 GPUs agree"}
nvls_shard_ranks: {value: 32, standing: published, source: "NVIDIA/nccl:src/enqueue.cc"}
channels: {value: 32, standing: assumed, source: "16 to 64, by generation and topology"}
channel_rate: {value: 26.1 GB/s, prior: 25 GB/s}
tree_rate: {value: 45.4 GB/s, prior: 40 GB/s}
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
  base: {value: 1.6 us, prior: 2 us}
  step: {value: 0.624 us, prior: 0.4 us}
  host_efficiency: {value: 0.541, prior: 0.5}
  network_efficiency: {value: 0.279, prior: 0.5}
  max_rate: {value: 149 GB/s, prior: 100 GB/s}
  ramp: {value: 0.317, prior: 0.2}
  network_ramp: {value: 0.333, prior: 0.3}
  overlap: {value: 0.268, prior: 0.5}
single_channel:
  step_scale: {value: 0.814, prior: 0.7}
  rate: {value: 0.987 GB/s, prior: 5 GB/s}
  transport_steps: {value: 0.509, prior: 0.7}
ll128:
  through_root: {value: false, standing: published, source: "NVIDIA/nccl:src/graph/tuning.cc"}
  over_host_links: {value: false, standing: published, source: "NVIDIA/nccl:src/graph/tuning.cc"}
  data_share: {value: 120/128, standing: published, source: "NVIDIA/nccl:src/include/device.h"}
  base: {value: 12.6 us, prior: 9 us}
  step: {value: 0.783 us, prior: 1.4 us}
  transport_steps: {value: 1.5, standing: published, source: "NVIDIA/nccl:src/graph/tuning.cc"}
  efficiency: {value: 0.633, prior: 0.9}
  network_efficiency: {value: 0.847, prior: 0.9}
  ramp: {value: 0.392, prior: 0.2}
  network_ramp: {value: 0.59, prior: 0.3}
  overlap: {value: 0.347, prior: 0.5}
simple:
  flushes: {value: true, standing: published, source: "NVIDIA/nccl:src/graph/tuning.cc"}
  base: {value: 5.49 us, prior: 5 us}
  step: {value: 5.32 us, prior: 3 us}
  transport_steps: {value: 5.5, prior: 3} # NCCL triples the host's posting cost for Simple
  ramp: {value: 0.555, prior: 0.3}
  network_ramp: {value: 0.299, prior: 0.3}
  overlap: {value: 0.603, prior: 0.5}
ring:
  copy_cost: {value: 0.495, prior: 0.4}
tree:
  step_scale: {value: 1.1, prior: 1}
  network_step_scale: {value: 3.02, prior: 1.8}
  efficiency: {value: 0.608, prior: 0.85}
  network_efficiency: {value: 0.936, prior: 0.85}
  rate_scale: {value: 0.586, prior: 0.6}
  ramp_scale: {value: 1.5, standing: assumed, source: "trees lose most at middle sizes in NVIDIA/nccl:src/graph/tuning.cc"}
  network_ramp_scale: {value: 1.12, prior: 1.5}
  overlap: {value: 0.427, prior: 0.6}
  base: {value: 0.916 us, prior: 2 us}
nvls:
  protocols: {value: [simple], standing: published, source: "NVIDIA/nccl:src/graph/tuning.cc"}
  base: {value: 17.8 us, prior: 15 us}
  efficiency: {value: 0.8, standing: assumed, source: "between Hopper and Blackwell"}
  ramp_scale: {value: 2.58, prior: 2}
nvls_tree:
  protocols: {value: [simple], standing: published, source: "NVIDIA/nccl:src/graph/tuning.cc"}
  base: {value: 12.9 us, prior: 15 us}
  network_step_scale: {value: 5.37, prior: 1.5}
  efficiency: {value: 0.78, prior: 0.8}
  network_efficiency: {value: 0.942, prior: 0.95}
  network_ramp_scale: {value: 0.855, prior: 1}
pat:
  message: {value: 2.8 us, standing: published, source: "NVIDIA/nccl:src/graph/tuning.cc"}
  protocols: {value: [simple], standing: published, source: "NVIDIA/nccl:src/graph/tuning.cc"}
  network_efficiency: {value: 0.75, standing: published, source: "NVIDIA/nccl:src/graph/tuning.cc"}
sharp:
  protocols: {value: [simple], standing: published, source: "NVIDIA/nccl:src/graph/tuning.cc"}
  network_efficiency: {value: 0.85, standing: published, source: "NVIDIA/nccl:src/graph/tuning.cc"}
  base: {value: 15 us, standing: assumed, source: "as NVLS; no measurement"}
exchange:
  network_protocols: {value: [simple], standing: published, source: "NVIDIA/nccl:src/transport/net.cc"}
  copy_cost: {value: 0.371, prior: 0.4}
  message: {value: 0.29 us, prior: 0.3 us}
  queued_message: {value: 0.272 us, prior: 0.3 us}
  protocols: {value: [ll, simple], standing: published, source: "NVIDIA/nccl:src/graph/tuning.cc"}
  base: {value: 1.36 us, prior: 1 us}
  step_scale: {value: 0.605, prior: 1}
  network_step_scale: {value: 0.564, prior: 1}
  efficiency: {value: 0.943, prior: 0.9}
  network_efficiency: {value: 0.952, prior: 0.9}
  rate_scale: {value: 0.857, prior: 0.5}
  ramp_scale: {value: 1.51, prior: 1}
  network_ramp_scale: {value: 1.25, prior: 1}
send:
  network_protocols: {value: [simple], standing: published, source: "NVIDIA/nccl:src/transport/net.cc"}
  network_step_scale: {value: 0.632, prior: 1}
  protocols: {value: [ll, simple], standing: published, source: "NVIDIA/nccl:src/graph/tuning.cc"}
  efficiency: {value: 0.925, prior: 0.9}
  network_efficiency: {value: 0.939, prior: 0.9}
  rate_scale: {value: 0.0798, prior: 0.1}
  step_scale: {value: 1.21, prior: 1}
wide_send:
  protocols: {value: [simple], standing: published, source: "NVIDIA/nccl:src/graph/tuning.cc"}
  base: {value: 735 us, prior: 700 us}
  overlap: {value: 1, standing: derived, source: "the time is flat until then"}
  ramp_scale: {value: 0, standing: derived, source: "the time is flat until then"}
  efficiency: {value: 0.917, prior: 0.9}
interval:
  standing: fitted
  source: errors on runs left out of the fit
  latency: 0.239
  transfer: 0.11
  network: 0.414
  low: 0.78
  network_low: 0.388
  reach: 2.11
  extrapolated: 1.25
  specification: 5.52
