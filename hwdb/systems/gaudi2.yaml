format: 1
name: gaudi2
title: Intel Gaudi 2, 8 in a RoCE mesh, 24 x 100G RoCE
standing: published
source: https://docs.habana.ai/en/latest/Management_and_Monitoring/Network_Configuration/index.html
accelerator: gaudi2
library: hccl-gaudi
per_node: 8
tiers:
  mesh: {topology: mesh, link: gaudi-roce-100g, links: 21}
  network: {topology: fat-tree, link: roce-100g, nics: 24}
evidence:
  standing: derived
  source: the runs listed in docs/accuracy.md
  basis: measured
  ranks: 16
  nodes: 2
  ops: [all_reduce]
