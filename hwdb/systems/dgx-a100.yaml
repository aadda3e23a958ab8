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
  source: the runs listed in docs/accuracy.md
  basis: measured
  ranks: 128
  nodes: 16
  ops: [all_reduce, all_gather, reduce_scatter, alltoall, broadcast, reduce]
