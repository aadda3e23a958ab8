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
  source: the runs listed in docs/accuracy.md
  basis: measured
  ranks: 96
  nodes: 12
  ops: [all_reduce, all_gather, reduce_scatter, alltoall, sendrecv]
