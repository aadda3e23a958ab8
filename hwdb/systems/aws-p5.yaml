format: 1
name: aws-p5
title: AWS p5, 8 H100 on NVSwitch, 32 x 100G EFA
standing: published
source: stas00/ml-engineering:network/README.md
accelerator: h100-sxm
library: nccl-hopper
per_node: 8
tiers:
  nvlink: {topology: switch, link: nvlink4, links: 18, reduction: true}
  network: {topology: fat-tree, link: efa-v2, nics: 32, via: pcie5}
evidence:
  standing: derived
  source: the timings that the database was fitted to
  basis: measured
  ranks: 16
  nodes: 2
  least_nodes: 2
  ops: [all_reduce]
  timings: |
    all_reduce ranks=16 nodes=2 bytes=4-16GiB
