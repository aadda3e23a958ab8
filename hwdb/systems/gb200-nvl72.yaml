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
  source: the runs listed in docs/accuracy.md
  basis: measured
  ranks: 1440
  nodes: 360
  ops: [all_reduce, all_gather, reduce_scatter, alltoall, sendrecv]
