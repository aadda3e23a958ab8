format: 1
name: aws-p4d
title: AWS p4d, 8 A100 on NVSwitch, 4 x 100G EFA
standing: published
source: stas00/ml-engineering:network/README.md
accelerator: a100-sxm-40gb
library: nccl-ampere
per_node: 8
tiers:
  nvlink: {topology: switch, link: nvlink3, links: 12}
  network: {topology: fat-tree, link: efa-v1, nics: 4, via: {value: pcie3, standing: assumed, source: "unverified"}}
evidence:
  standing: derived
  source: the timings that the database was fitted to
  basis: measured
  ranks: 16
  nodes: 2
  least_nodes: 2
  ops: [all_reduce]
  timings: |
    all_reduce ranks=16 nodes=2 bytes=8-4GiB
