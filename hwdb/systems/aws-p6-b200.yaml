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
  source: the runs listed in docs/accuracy.md
  basis: measured
  ranks: 32
  nodes: 4
  ops: [all_reduce]
