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
  source: the runs listed in docs/accuracy.md
  basis: measured
  ranks: 12
  nodes: 1
  ops: [all_reduce, broadcast, reduce]
