format: 1
name: dgx-h200
title: NVIDIA DGX H200, 8 GPUs on NVSwitch, 8 x NDR
extends: dgx-h100
standing: published
source: https://docs.nvidia.com/dgx-basepod/reference-architecture-infrastructure-foundation-enterprise-ai/latest/core-components.html
accelerator: h200-sxm
evidence:
  standing: derived
  source: the timings that the database was fitted to
  basis: measured
  ranks: 64
  nodes: 8
  least_nodes: 1
  ops: [all_reduce, all_gather, reduce_scatter, alltoall]
  timings: |
    all_reduce ranks=2-8 nodes=1 bytes=512-512MiB
    all_reduce ranks=64 nodes=8 bytes=512MiB-8GiB
    all_reduce ranks=16 nodes=2 bytes=512MiB-8GiB algorithm=nvls_tree
    all_gather ranks=2-8 nodes=1 bytes=512-512MiB
    reduce_scatter ranks=2-8 nodes=1 bytes=512-512MiB
    alltoall ranks=2 nodes=1 bytes=512-512MiB
    alltoall ranks=2-8 nodes=1 bytes=1KiB-512MiB
    alltoall ranks=8 nodes=1 bytes=512-512MiB
