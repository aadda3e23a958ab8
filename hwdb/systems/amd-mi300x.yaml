format: 1
name: amd-mi300x
title: AMD MI300X, 8 GPUs in an xGMI mesh, 8 x 400G RoCE
standing: published
source: ROCm/ROCm:docs/conceptual/gpu-arch/mi300.md
accelerator: mi300x
library: rccl
per_node: 8
tiers:
  xgmi: {topology: mesh, link: xgmi-mi300, links: 7}
  network: {topology: fat-tree, link: roce-400g, nics: 8, via: pcie5, rails: true}
evidence:
  standing: derived
  source: the timings that the database was fitted to
  basis: measured
  ranks: 16
  nodes: 2
  least_nodes: 1
  ops: [all_reduce]
  timings: |
    all_reduce ranks=8 nodes=1 bytes=8-16GiB
    all_reduce ranks=16 nodes=2 bytes=1GiB-16GiB
