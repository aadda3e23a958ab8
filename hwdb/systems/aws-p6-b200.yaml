format: 1
name: aws-p6-b200
title: AWS p6-b200, 8 B200 on NVSwitch, 8 x 400G EFA
standing: published
source: stas00/ml-engineering:network/README.md
accelerator: b200
library: nccl-blackwell
per_node: 8
tiers:
  nvlink: {topology: switch, link: nvlink5, links: 18, reduction: true}
  network: {topology: fat-tree, link: efa-v4, nics: 8, via: {value: pcie5, standing: assumed, source: "unverified"}}
evidence:
  standing: derived
  source: the timings that the database was fitted to
  basis: measured
  ranks: 32
  nodes: 4
  least_nodes: 1
  ops: [all_reduce]
  timings: |
    all_reduce ranks=8 nodes=1 bytes=8MiB-16GiB
    all_reduce ranks=32 nodes=4 bytes=64MiB-16GiB
