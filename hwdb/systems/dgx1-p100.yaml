format: 1
name: dgx1-p100
title: NVIDIA DGX-1, 8 P100 in a hybrid cube mesh, 4 x EDR
standing: published
source: chenzomi12/AISystem:02Hardware/04NVIDIA/05DeepNvlink.md
note: That its NICs are EDR is unverified.
accelerator: p100-sxm
library: nccl-pascal
per_node: 8
tiers:
  nvlink:
    topology: graph
    link: nvlink1
    via: pcie3 # for GPUs whose links form no ring
    matrix:
      - [0, 1, 1, 1, 1, 0, 0, 0]
      - [1, 0, 1, 1, 0, 1, 0, 0]
      - [1, 1, 0, 1, 0, 0, 1, 0]
      - [1, 1, 1, 0, 0, 0, 0, 1]
      - [1, 0, 0, 0, 0, 1, 1, 1]
      - [0, 1, 0, 0, 1, 0, 1, 1]
      - [0, 0, 1, 0, 1, 1, 0, 1]
      - [0, 0, 0, 1, 1, 1, 1, 0]
  network: {topology: fat-tree, link: ib-edr, nics: 4, via: pcie3, rails: true}
evidence:
  standing: derived
  source: the timings that the database was fitted to
  basis: measured
  ranks: 8
  nodes: 1
  least_nodes: 1
  ops: [all_reduce, broadcast, reduce]
  timings: |
    all_reduce ranks=2-8 nodes=1 bytes=1GiB
    all_reduce ranks=8 nodes=1 bytes=8MiB-1GiB
    broadcast ranks=2-8 nodes=1 bytes=1GiB
    broadcast ranks=8 nodes=1 bytes=8MiB-1GiB
    reduce ranks=2-8 nodes=1 bytes=1GiB
    reduce ranks=8 nodes=1 bytes=8MiB-1GiB
