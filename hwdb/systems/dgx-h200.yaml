format: 1
name: dgx-h200
title: NVIDIA DGX H200, 8 GPUs on NVSwitch, 8 x NDR
extends: dgx-h100
standing: published
source: https://docs.nvidia.com/dgx-basepod/reference-architecture-infrastructure-foundation-enterprise-ai/latest/core-components.html
accelerator: h200-sxm
evidence:
  standing: derived
  source: the runs listed in docs/accuracy.md
  basis: measured
  ranks: 64
  nodes: 8
  ops: [all_reduce, all_gather, reduce_scatter, alltoall]
