format: 1
name: alps
title: CSCS Alps, 4 GH200 in an NVLink mesh, 4 x Slingshot 11
standing: published
source: eth-cscs/cscs-docs:docs/software/communication/nccl.md; https://github.com/NVIDIA/nccl/issues/1617
note: Its dragonfly is taken to be non-blocking.
accelerator: gh200
library: nccl-hopper
per_node: 4
tiers:
  nvlink: {topology: mesh, link: nvlink4, links: 18}
  network: {topology: fat-tree, link: slingshot11, nics: 4, via: pcie5}
evidence:
  standing: derived
  source: the timings that the database was fitted to
  basis: measured
  ranks: 8
  nodes: 2
  least_nodes: 2
  ops: [all_reduce]
  timings: |
    all_reduce ranks=8 nodes=2 bytes=8-128MiB
