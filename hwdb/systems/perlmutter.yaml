format: 1
name: perlmutter
title: NERSC Perlmutter, 4 A100 in an NVLink mesh, 4 x Slingshot 11
standing: published
source: NERSC/nccl-ofi-plugin; https://devblogs.nvidia.com/introducing-hgx-a100-most-powerful-accelerated-server-platform-for-ai-hpc/
note: Its dragonfly is taken to be non-blocking.
accelerator: a100-sxm-40gb
library: nccl-ampere
per_node: 4
tiers:
  nvlink: {topology: mesh, link: nvlink3, links: 12}
  network: {topology: fat-tree, link: slingshot11, nics: 4, via: pcie4, through_root: true}
evidence:
  standing: derived
  source: the timings that the database was fitted to
  basis: measured
  ranks: 512
  nodes: 256
  least_nodes: 1
  ops: [all_reduce, all_gather, reduce_scatter, sendrecv]
  timings: |
    all_reduce ranks=2-4 nodes=1 bytes=32KiB-8GiB
    all_reduce ranks=2-8 nodes=2-8 bytes=32KiB-8GiB
    all_reduce ranks=2-128 nodes=2-128 bytes=64KiB-8GiB
    all_reduce ranks=32-128 nodes=32-128 bytes=32KiB-8GiB
    all_reduce ranks=32-256 nodes=32-256 bytes=32KiB-4GiB
    all_reduce ranks=4-256 nodes=2-128 bytes=32KiB-8GiB
    all_reduce ranks=8 nodes=2 bytes=8-8GiB
    all_reduce ranks=8-512 nodes=2-128 bytes=32KiB-8GiB
    all_gather ranks=2-4 nodes=1 bytes=32KiB-8GiB
    all_gather ranks=2-128 nodes=2-128 bytes=32KiB-8GiB
    all_gather ranks=4-256 nodes=2-128 bytes=32KiB-8GiB
    all_gather ranks=8 nodes=2 bytes=32KiB-8GiB
    all_gather ranks=8-512 nodes=2-128 bytes=64KiB-8GiB
    all_gather ranks=32-512 nodes=8-128 bytes=32KiB-8GiB
    reduce_scatter ranks=2-4 nodes=1 bytes=32KiB-8GiB
    reduce_scatter ranks=2-32 nodes=2-32 bytes=32KiB-8GiB
    reduce_scatter ranks=2-128 nodes=2-128 bytes=64KiB-8GiB
    reduce_scatter ranks=128 nodes=128 bytes=32KiB-8GiB
    reduce_scatter ranks=4-256 nodes=2-128 bytes=32KiB-8GiB
    reduce_scatter ranks=8 nodes=2 bytes=32KiB-8GiB
    reduce_scatter ranks=8-512 nodes=2-128 bytes=64KiB-8GiB
    reduce_scatter ranks=32-512 nodes=8-128 bytes=32KiB-8GiB
    sendrecv ranks=4 nodes=1 bytes=8MiB-8GiB
