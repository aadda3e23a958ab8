format: 1
name: dgx2
title: NVIDIA DGX-2, 16 V100 on NVSwitch, 8 x EDR
standing: published
source: https://pcper.com/2018/03/nvidia-announces-dgx-2-with-16-gv100s-8-100gb-nics/
accelerator: v100-sxm
library: nccl-volta
per_node: 16
tiers:
  nvlink: {topology: switch, link: nvlink2, links: 6}
  network: {topology: fat-tree, link: ib-edr, nics: 8, via: pcie3, rails: true}
evidence:
  standing: derived
  source: the timings that the database was fitted to
  basis: measured
  ranks: 12
  nodes: 1
  least_nodes: 1
  ops: [all_reduce, broadcast, reduce]
  timings: |
    all_reduce ranks=12 nodes=1 bytes=8MiB-8GiB
    broadcast ranks=12 nodes=1 bytes=8MiB-8GiB
    reduce ranks=12 nodes=1 bytes=8MiB-8GiB
