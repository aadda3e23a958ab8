format: 1
title: NCCL, on a generation of GPU that has no profile of its own
standing: fitted
source: the runs listed in docs/accuracy.md
kind: {value: nccl, standing: assumed, source: by definition}
launch: {value: 4.34 us, prior: 4 us}
graph_launch: {value: 2 us, standing: assumed, source: "no measurement; a replayed graph skips the enqueue"}
link_efficiency: {value: 0.96, prior: 0.9}
nvls_heads: {value: 8, standing: assumed, source: "one for each GPU of an HGX board; runs on 72 GPUs agree"}
nvls_shard_ranks: {value: 32, standing: published, source: "NVIDIA/nccl:src/enqueue.cc"}
channels: {value: 32, standing: assumed, source: "16 to 64, by generation and topology"}
channel_rate: {value: 26.2 GB/s, prior: 25 GB/s}
balanced_trees: {value: false, standing: derived, source: "the shape of the trees in NVIDIA/nccl:src/graph/trees.cc"}
tree_rate: {value: 49 GB/s, prior: 40 GB/s}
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
  base: {value: 1.59 us, prior: 2 us}
  step: {value: 0.619 us, prior: 0.4 us}
  host_efficiency: {value: 0.524, prior: 0.5}
  network_efficiency: {value: 0.18, prior: 0.5}
  max_rate: {value: 137 GB/s, prior: 100 GB/s}
  ramp: {value: 0.319, prior: 0.2}
  network_ramp: {value: 0.255, prior: 0.3}
  overlap: {value: 0.369, prior: 0.5}
single_channel:
  step_scale: {value: 0.829, prior: 0.7}
  rate: {value: 1.05 GB/s, prior: 5 GB/s}
  transport_steps: {value: 0.505, prior: 0.7}
ll128:
  through_root: {value: false, standing: published, source: "NVIDIA/nccl:src/graph/tuning.cc"}
  over_host_links: {value: false, standing: published, source: "NVIDIA/nccl:src/graph/tuning.cc"}
  data_share: {value: 120/128, standing: published, source: "NVIDIA/nccl:src/include/device.h"}
  base: {value: 12.5 us, prior: 9 us}
  step: {value: 1.03 us, prior: 1.4 us}
  transport_steps: {value: 1.5, standing: published, source: "NVIDIA/nccl:src/graph/tuning.cc"}
  efficiency: {value: 0.74, prior: 0.9}
  network_efficiency: {value: 0.674, prior: 0.9}
  ramp: {value: 0.565, prior: 0.2}
  network_ramp: {value: 0.42, prior: 0.3}
  overlap: {value: 0.292, prior: 0.5}
simple:
  flushes: {value: true, standing: published, source: "NVIDIA/nccl:src/graph/tuning.cc"}
  base: {value: 5.27 us, prior: 5 us}
  step: {value: 5.02 us, prior: 3 us}
  transport_steps: {value: 5.35, prior: 3} # NCCL triples the host's posting cost for Simple
  ramp: {value: 0.593, prior: 0.3}
  network_ramp: {value: 0.446, prior: 0.3}
  overlap: {value: 0.598, prior: 0.5}
ring:
  copy_cost: {value: 0.483, prior: 0.4}
tree:
  step_scale: {value: 1.09, prior: 1}
  network_step_scale: {value: 3.28, prior: 1.8}
  simple_step_scale: {value: 0.347, prior: 0.55} # NCCL rates only LL and LL128 slower in a tree than in a ring
  efficiency: {value: 0.731, prior: 0.85}
  network_efficiency: {value: 0.9, prior: 0.85}
  rate_scale: {value: 0.382, prior: 0.6}
  ramp_scale: {value: 1.5, standing: assumed, source: "trees lose most at middle sizes in NVIDIA/nccl:src/graph/tuning.cc"}
  network_ramp_scale: {value: 1.58, prior: 1.5}
  overlap: {value: 0.605, prior: 0.6}
  base: {value: 0.854 us, prior: 2 us}
nvls:
  protocols: {value: [simple], standing: published, source: "NVIDIA/nccl:src/graph/tuning.cc"}
  base: {value: 17.7 us, prior: 15 us}
  efficiency: {value: 0.8, standing: assumed, source: "between Hopper and Blackwell"}
  ramp_scale: {value: 2.52, prior: 2}
nvls_tree:
  protocols: {value: [simple], standing: published, source: "NVIDIA/nccl:src/graph/tuning.cc"}
  base: {value: 16.6 us, prior: 15 us}
  # Far above NCCL's own figure. On two nodes a large all-reduce takes about 250 us more than its
  # transfer on InfiniBand, and about twice that on EFA. A larger base fits this less well.
  network_step_scale: {value: 5.42, prior: 1.5}
  efficiency: {value: 0.77, prior: 0.8}
  network_efficiency: {value: 0.975, prior: 0.95}
  network_ramp_scale: {value: 0.652, prior: 1}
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
  copy_cost: {value: 0.372, prior: 0.4}
  message: {value: 0.285 us, prior: 0.3 us}
  queued_message: {value: 0.277 us, prior: 0.3 us}
  protocols: {value: [ll, simple], standing: published, source: "NVIDIA/nccl:src/graph/tuning.cc"}
  base: {value: 1.42 us, prior: 1 us}
  step_scale: {value: 0.588, prior: 1}
  network_step_scale: {value: 0.591, prior: 1}
  efficiency: {value: 0.946, prior: 0.9}
  network_efficiency: {value: 0.95, prior: 0.9}
  rate_scale: {value: 0.861, prior: 0.5}
  ramp_scale: {value: 1.48, prior: 1}
  network_ramp_scale: {value: 1.14, prior: 1}
send:
  network_protocols: {value: [simple], standing: published, source: "NVIDIA/nccl:src/transport/net.cc"}
  network_step_scale: {value: 0.675, prior: 1}
  protocols: {value: [ll, simple], standing: published, source: "NVIDIA/nccl:src/graph/tuning.cc"}
  efficiency: {value: 0.927, prior: 0.9}
  network_efficiency: {value: 0.939, prior: 0.9}
  rate_scale: {value: 0.0858, prior: 0.1}
  step_scale: {value: 1.19, prior: 1}
wide_send:
  protocols: {value: [simple], standing: published, source: "NVIDIA/nccl:src/graph/tuning.cc"}
  base: {value: 735 us, prior: 700 us}
  overlap: {value: 1, standing: derived, source: "the time is flat until then"}
  ramp_scale: {value: 0, standing: derived, source: "the time is flat until then"}
  efficiency: {value: 0.917, prior: 0.9}
interval:
  standing: fitted
  source: errors on runs left out of the fit
  latency: 0.233
  transfer: 0.106
  network: 0.401
  low: 0.786
  network_low: 0.289
  reach: 3.65
  extrapolated: 1.26
  specification: 5.59
