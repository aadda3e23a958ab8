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
  source: the runs listed in docs/accuracy.md
  basis: measured
  ranks: 16
  nodes: 2
  ops: [all_reduce, all_gather, reduce_scatter, alltoall, broadcast, reduce, sendrecv]
