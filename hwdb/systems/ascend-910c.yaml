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
  source: the runs listed in docs/accuracy.md
  basis: measured
  ranks: 32
  nodes: 2
  ops: [all_reduce, all_gather, reduce_scatter, alltoall]
