format: 1
name: gaudi3
title: Intel Gaudi 3, 8 in a RoCE mesh, 24 x 200G RoCE
standing: published
source: https://docs.habana.ai/en/latest/Management_and_Monitoring/Network_Configuration/index.html
accelerator: gaudi3
library: hccl-gaudi
per_node: 8
tiers:
  mesh: {topology: mesh, link: gaudi-roce-200g, links: 21}
  network: {topology: fat-tree, link: roce-200g, nics: 24}
evidence:
  standing: derived
  source: the timings that the database was fitted to
  basis: specification
