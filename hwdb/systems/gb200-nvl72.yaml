format: 1
name: gb200-nvl72
title: NVIDIA GB200 NVL72, 72 GPUs on NVSwitch in hosts of 4, 4 x 400G a host
standing: published
source: https://docs.nvidia.com/dgx/dgxgb200-user-guide/hardware.html
accelerator: gb200
library: nccl-grace-blackwell
per_node: 4
tiers:
  nvlink: {topology: switch, link: nvlink5, links: 18, size: 72, reduction: true}
  network: {topology: fat-tree, link: ib-ndr, nics: 4, via: pcie5, rails: true, reduction: true}
evidence:
  standing: derived
  source: the timings that the database was fitted to
  basis: measured
  ranks: 1440
  nodes: 360
  least_nodes: 1
  ops: [all_reduce, all_gather, reduce_scatter, alltoall, sendrecv]
  timings: |
    all_reduce ranks=2-4 nodes=1 bytes=512-512MiB
    all_reduce ranks=4 nodes=1 bytes=512-32GiB
    all_reduce ranks=128 nodes=32 bytes=8-32GiB
    all_reduce ranks=128-1440 nodes=32-360 bytes=512MiB-16GiB
    all_reduce ranks=8 nodes=2 bytes=8KiB-32GiB network=off
    all_reduce ranks=8-32 nodes=2-8 bytes=16KiB-32GiB network=off
    all_reduce ranks=8-72 nodes=2-18 bytes=18KiB-18GiB network=off
    all_reduce ranks=64 nodes=16 bytes=16KiB-32GiB network=off
    all_gather ranks=2-4 nodes=1 bytes=512-512MiB
    all_gather ranks=4 nodes=1 bytes=512-32GiB
    all_gather ranks=8 nodes=2 bytes=4608-32GiB network=off
    all_gather ranks=8-16 nodes=2-4 bytes=8KiB-32GiB network=off
    all_gather ranks=8-32 nodes=2-8 bytes=16KiB-32GiB network=off
    all_gather ranks=8-36 nodes=2-9 bytes=18KiB-18GiB network=off
    all_gather ranks=8-64 nodes=2-16 bytes=32KiB-18GiB network=off
    all_gather ranks=64 nodes=16 bytes=32KiB-32GiB network=off
    all_gather ranks=8-72 nodes=2-18 bytes=36KiB-18GiB network=off
    reduce_scatter ranks=2-4 nodes=1 bytes=512-512MiB
    reduce_scatter ranks=4 nodes=1 bytes=512-32GiB
    reduce_scatter ranks=8 nodes=2 bytes=4608-32GiB network=off
    reduce_scatter ranks=8-16 nodes=2-4 bytes=8KiB-32GiB network=off
    reduce_scatter ranks=8-32 nodes=2-8 bytes=16KiB-32GiB network=off
    reduce_scatter ranks=8-36 nodes=2-9 bytes=18KiB-18GiB network=off
    reduce_scatter ranks=8-64 nodes=2-16 bytes=32KiB-18GiB network=off
    reduce_scatter ranks=64 nodes=16 bytes=32KiB-32GiB network=off
    reduce_scatter ranks=8-72 nodes=2-18 bytes=36KiB-18GiB network=off
    alltoall ranks=2-4 nodes=1 bytes=512-512MiB
    alltoall ranks=4 nodes=1 bytes=512-32GiB
    alltoall ranks=8-16 nodes=2-4 bytes=4KiB-32GiB network=off
    alltoall ranks=8-32 nodes=2-8 bytes=8KiB-32GiB network=off
    alltoall ranks=8-36 nodes=2-9 bytes=9KiB-18GiB network=off
    alltoall ranks=8-64 nodes=2-16 bytes=16KiB-18GiB network=off
    alltoall ranks=64 nodes=16 bytes=16KiB-32GiB network=off
    alltoall ranks=8-72 nodes=2-18 bytes=18KiB-18GiB network=off
    sendrecv ranks=64 nodes=16 bytes=8KiB-32GiB network=off
    sendrecv ranks=64-72 nodes=16-18 bytes=8KiB-18GiB network=off
    sendrecv ranks=72 nodes=18 bytes=4608-18GiB network=off
