format: 1
name: dgx-b200
title: NVIDIA DGX B200, 8 GPUs on NVSwitch, 8 x NDR
standing: published
source: https://docs.nvidia.com/dgx/dgxb200-user-guide/introduction-to-dgxb200.html
accelerator: b200
library: nccl-blackwell
per_node: 8
tiers:
  nvlink: {topology: switch, link: nvlink5, links: 18, reduction: true}
  network: {topology: fat-tree, link: ib-ndr, nics: 8, via: pcie5, rails: true, reduction: true}
evidence:
  standing: derived
  source: the timings that the database was fitted to
  basis: measured
  ranks: 16
  nodes: 2
  least_nodes: 1
  ops: [all_reduce, all_gather, reduce_scatter, alltoall, broadcast, reduce, sendrecv]
  timings: |
    all_reduce ranks=2-8 nodes=1 bytes=512-512MiB
    all_reduce ranks=8 nodes=1 bytes=8-16GiB
    all_reduce ranks=16 nodes=2 bytes=8-16GiB
    all_gather ranks=2-8 nodes=1 bytes=512-512MiB
    all_gather ranks=8 nodes=1 bytes=128-16GiB
    all_gather ranks=16 nodes=2 bytes=256MiB-16GiB
    reduce_scatter ranks=2-8 nodes=1 bytes=512-512MiB
    reduce_scatter ranks=8 nodes=1 bytes=512-16GiB
    reduce_scatter ranks=16 nodes=2 bytes=256MiB-16GiB
    alltoall ranks=2-8 nodes=1 bytes=512-512MiB
    alltoall ranks=8 nodes=1 bytes=512-16GiB
    broadcast ranks=8 nodes=1 bytes=16MiB-16GiB
    broadcast ranks=16 nodes=2 bytes=256MiB-16GiB
    reduce ranks=8 nodes=1 bytes=16MiB-16GiB
    reduce ranks=16 nodes=2 bytes=256MiB-16GiB
    sendrecv ranks=8 nodes=1 bytes=16MiB-16GiB
    sendrecv ranks=16 nodes=2 bytes=256MiB-16GiB
