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
  source: the timings that the database was fitted to
  basis: measured
  ranks: 16
  nodes: 2
  least_nodes: 1
  ops: [all_reduce]
  timings: |
    all_reduce ranks=8 nodes=1 bytes=32MiB
    all_reduce ranks=16 nodes=2 bytes=32MiB
