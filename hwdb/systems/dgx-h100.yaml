format: 1
name: dgx-h100
title: NVIDIA DGX H100, 8 GPUs on NVSwitch, 8 x NDR
standing: published
source: https://docs.nvidia.com/dgx-basepod/reference-architecture-infrastructure-foundation-enterprise-ai/latest/core-components.html
accelerator: h100-sxm
library: nccl-hopper
per_node: 8
tiers:
  nvlink: {topology: switch, link: nvlink4, links: 18, reduction: true}
  network: {topology: fat-tree, link: ib-ndr, nics: 8, via: pcie5, rails: true, reduction: true}
evidence:
  standing: derived
  source: the timings that the database was fitted to
  basis: measured
  ranks: 96
  nodes: 12
  least_nodes: 1
  ops: [all_reduce, all_gather, reduce_scatter, alltoall, sendrecv]
  timings: |
    all_reduce ranks=2-8 nodes=1 bytes=512-8GiB
    all_reduce ranks=4-8 nodes=1 bytes=512-16GiB
    all_reduce ranks=8 nodes=1 bytes=8-16GiB
    all_reduce ranks=2-10 nodes=2-10 bytes=512MiB-8GiB
    all_reduce ranks=10 nodes=10 bytes=32MiB-16GiB
    all_reduce ranks=4-20 nodes=2-10 bytes=512MiB-8GiB
    all_reduce ranks=20 nodes=10 bytes=32MiB-16GiB
    all_reduce ranks=8-40 nodes=2-10 bytes=512MiB-8GiB
    all_reduce ranks=40 nodes=10 bytes=32MiB-16GiB
    all_reduce ranks=16 nodes=2 bytes=16-16GiB
    all_reduce ranks=16-96 nodes=2-12 bytes=512MiB-8GiB
    all_reduce ranks=80 nodes=10 bytes=32MiB-16GiB
    all_gather ranks=2-8 nodes=1 bytes=512-512MiB
    all_gather ranks=4-8 nodes=1 bytes=512-16GiB
    all_gather ranks=10 nodes=10 bytes=33554400-16GiB
    all_gather ranks=20 nodes=10 bytes=33554240-16GiB
    all_gather ranks=40 nodes=10 bytes=33553920-16GiB
    all_gather ranks=80 nodes=10 bytes=33553920-16GiB
    reduce_scatter ranks=2-8 nodes=1 bytes=512-512MiB
    reduce_scatter ranks=4-8 nodes=1 bytes=512-16GiB
    reduce_scatter ranks=10 nodes=10 bytes=33554400-16GiB
    reduce_scatter ranks=20 nodes=10 bytes=33554240-16GiB
    reduce_scatter ranks=40 nodes=10 bytes=33553920-16GiB
    reduce_scatter ranks=80 nodes=10 bytes=33553920-16GiB
    alltoall ranks=2-8 nodes=1 bytes=512-512MiB
    alltoall ranks=4-8 nodes=1 bytes=512-16GiB
    alltoall ranks=10 nodes=10 bytes=33554400-16GiB
    alltoall ranks=20 nodes=10 bytes=33554240-16GiB
    alltoall ranks=40 nodes=10 bytes=33553920-16GiB
    alltoall ranks=16-80 nodes=2-10 bytes=4GiB-16GiB
    alltoall ranks=80 nodes=10 bytes=33553920-16GiB
    sendrecv ranks=4-8 nodes=1 bytes=32MiB-16GiB
    sendrecv ranks=10 nodes=10 bytes=32MiB-16GiB
    sendrecv ranks=20 nodes=10 bytes=32MiB-16GiB
    sendrecv ranks=40 nodes=10 bytes=32MiB-16GiB
    sendrecv ranks=16 nodes=2 bytes=4GiB-16GiB
