format: 1
name: amd-mi250x
title: AMD MI250X node, 4 packages of 2 dies on xGMI, 4 x Slingshot 11
standing: published
source: ROCm/ROCm:README.md at rocm-5.0.0; olcf/olcf-user-docs:systems/frontier_user_guide.rst
note: A rank is a die. The entries of 4 are the die-to-die links within a package.
accelerator: mi250x-die
library: rccl
per_node: 8
tiers:
  xgmi:
    topology: graph
    link: xgmi-mi250x
    matrix:
      - [0, 4, 1, 0, 0, 0, 2, 0]
      - [4, 0, 0, 1, 0, 1, 0, 0]
      - [1, 0, 0, 4, 2, 0, 0, 0]
      - [0, 1, 4, 0, 0, 0, 0, 1]
      - [0, 0, 2, 0, 0, 4, 1, 0]
      - [0, 1, 0, 0, 4, 0, 0, 1]
      - [2, 0, 0, 0, 1, 0, 0, 4]
      - [0, 0, 0, 1, 0, 1, 4, 0]
  network: {topology: fat-tree, link: slingshot11, nics: 4}
evidence:
  standing: derived
  source: the timings that the database was fitted to
  basis: measured
  ranks: 32
  nodes: 4
  least_nodes: 4
  ops: [all_reduce, all_gather]
  timings: |
    all_reduce ranks=32 nodes=4 bytes=64KiB-4GiB
    all_gather ranks=32 nodes=4 bytes=64KiB-4GiB
