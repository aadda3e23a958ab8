format: 1
name: dgx1-v100
title: NVIDIA DGX-1, 8 V100 in a hybrid cube mesh, 4 x EDR
standing: published
source: https://github.com/NVIDIA/nccl/issues/671; microsoft/msccl-tools:msccl/topologies/nvidia.py
note: Its NICs are unverified.
accelerator: v100-sxm
library: nccl-volta
per_node: 8
tiers:
  nvlink:
    topology: graph
    link: nvlink2
    via: pcie3 # for GPUs whose links form no ring
    matrix:
      - [0, 1, 1, 2, 2, 0, 0, 0]
      - [1, 0, 2, 1, 0, 2, 0, 0]
      - [1, 2, 0, 2, 0, 0, 1, 0]
      - [2, 1, 2, 0, 0, 0, 0, 1]
      - [2, 0, 0, 0, 0, 1, 1, 2]
      - [0, 2, 0, 0, 1, 0, 2, 1]
      - [0, 0, 1, 0, 1, 2, 0, 2]
      - [0, 0, 0, 1, 2, 1, 2, 0]
  network: {topology: fat-tree, link: ib-edr, nics: {value: 4, standing: assumed, source: unverified}, via: pcie3, rails: true}
evidence:
  standing: derived
  source: the timings that the database was fitted to
  basis: measured
  ranks: 16
  nodes: 2
  least_nodes: 1
  ops: [all_reduce]
  timings: |
    all_reduce ranks=4-8 nodes=1 bytes=1MiB-1GiB
    all_reduce ranks=16 nodes=2 bytes=8-4GiB
