format: 1
name: dgx-a100
title: NVIDIA DGX A100, 8 GPUs on NVSwitch, 8 x HDR
standing: published
source: https://devblogs.nvidia.com/introducing-hgx-a100-most-powerful-accelerated-server-platform-for-ai-hpc/
accelerator: a100-sxm
library: nccl-ampere
per_node: 8
tiers:
  nvlink: {topology: switch, link: nvlink3, links: 12}
  network: {topology: fat-tree, link: ib-hdr, nics: 8, via: pcie4, rails: true, reduction: true}
evidence:
  standing: derived
  source: the timings that the database was fitted to
  basis: measured
  ranks: 128
  nodes: 16
  least_nodes: 1
  ops: [all_reduce, all_gather, reduce_scatter, alltoall, broadcast, reduce]
  timings: |
    all_reduce ranks=2-8 nodes=1 bytes=512-1GiB
    all_reduce ranks=8 nodes=1 bytes=8-8GiB
    all_reduce ranks=16 nodes=2 bytes=8-8GiB
    all_reduce ranks=16-32 nodes=2-4 bytes=8-4GiB
    all_reduce ranks=16-128 nodes=2-16 bytes=2KiB-1MiB
    all_reduce ranks=128 nodes=16 bytes=4-1MiB
    all_reduce ranks=16 nodes=2 bytes=8-4GiB algorithm=ring
    all_gather ranks=2-8 nodes=1 bytes=512-512MiB
    all_gather ranks=8 nodes=1 bytes=512-8GiB
    reduce_scatter ranks=2-8 nodes=1 bytes=512-512MiB
    reduce_scatter ranks=8 nodes=1 bytes=512-8GiB
    alltoall ranks=2-8 nodes=1 bytes=512-512MiB
    alltoall ranks=8 nodes=1 bytes=512-8GiB
    broadcast ranks=8 nodes=1 bytes=8MiB-8GiB
    reduce ranks=8 nodes=1 bytes=8MiB-8GiB
