format: 1
name: gcp-a3-mega
title: Google Cloud A3 Mega, 8 H100 on NVSwitch, 8 x 200G TCPXO
standing: published
source: stas00/ml-engineering:network/README.md; GoogleCloudPlatform/container-engine-accelerators:gpudirect-tcpxo/README.md
accelerator: h100-sxm
library: nccl-hopper
per_node: 8
protocols: [ll128, simple]
tiers:
  nvlink: {topology: switch, link: nvlink4, links: 18, reduction: true}
  network: {topology: fat-tree, link: tcpxo, nics: 8, via: pcie5}
evidence:
  standing: derived
  source: the timings that the database was fitted to
  basis: measured
  ranks: 16
  nodes: 2
  least_nodes: 2
  ops: [all_reduce, all_gather]
  timings: |
    all_reduce ranks=16 nodes=2 bytes=8-8GiB
    all_gather ranks=16 nodes=2 bytes=256-8GiB
