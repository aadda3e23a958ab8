format: 1
name: ascend-910c
title: Huawei Ascend 910C, 16 dies a node in a switched domain of 768, 8 x 400G RoCE
standing: published
source: https://www.besthub.dev/articles/inside-huawei-s-cloudmatrix384-how-a-384-npu-ai-supernode-achieves-sub-microsecond-latency-2e19b4f44110
note: A rank is a die.
accelerator: ascend-910c-die
library: hccl-ascend
per_node: 16
tiers:
  package: {topology: mesh, size: 2, link: ascend-die, links: 1}
  bus: {topology: switch, size: 768, link: unified-bus, links: 1}
  network: {topology: fat-tree, link: roce-400g, nics: 8, rails: true}
evidence:
  standing: derived
  source: the timings that the database was fitted to
  basis: measured
  ranks: 32
  nodes: 2
  least_nodes: 1
  ops: [all_reduce, all_gather, reduce_scatter, alltoall]
  timings: |
    all_reduce ranks=2-8 nodes=1 bytes=128-512MiB
    all_reduce ranks=2-16 nodes=1 bytes=16MiB-512MiB
    all_reduce ranks=32 nodes=2 bytes=128-512MiB network=off
    all_gather ranks=2 nodes=1 bytes=256-1GiB
    all_gather ranks=2-4 nodes=1 bytes=512-1GiB
    all_gather ranks=4 nodes=1 bytes=512-2GiB
    all_gather ranks=4-8 nodes=1 bytes=8MiB-2GiB
    all_gather ranks=8 nodes=1 bytes=8MiB-4GiB
    all_gather ranks=8-16 nodes=1 bytes=128MiB-4GiB
    all_gather ranks=16 nodes=1 bytes=128MiB-8GiB
    all_gather ranks=32 nodes=2 bytes=4KiB-16GiB network=off
    reduce_scatter ranks=2 nodes=1 bytes=256-1GiB
    reduce_scatter ranks=2-4 nodes=1 bytes=512-1GiB
    reduce_scatter ranks=4 nodes=1 bytes=512-2GiB
    reduce_scatter ranks=4-8 nodes=1 bytes=8MiB-2GiB
    reduce_scatter ranks=8 nodes=1 bytes=8MiB-4GiB
    reduce_scatter ranks=8-16 nodes=1 bytes=128MiB-4GiB
    reduce_scatter ranks=16 nodes=1 bytes=128MiB-8GiB
    reduce_scatter ranks=32 nodes=2 bytes=4KiB-16GiB network=off
    alltoall ranks=2-16 nodes=1 bytes=128-512MiB
    alltoall ranks=32 nodes=2 bytes=128-512MiB network=off
