format: 1
name: ascend-910b
title: Huawei Ascend 910B, 8 NPUs in an HCCS mesh, 8 x 200G RoCE
standing: published
source: ArthurChiao/arthurchiao.github.io:_posts/2023-10-25-gpu-data-sheets.md
note: Not a vendor's figures; the NICs are unverified.
accelerator: ascend-910b
library: hccl-ascend
per_node: 8
tiers:
  hccs: {topology: mesh, link: hccs, links: 7}
  network: {topology: fat-tree, link: roce-200g, nics: {value: 8, standing: assumed, source: unverified}, rails: true}
evidence:
  standing: derived
  source: the timings that the database was fitted to
  basis: measured
  ranks: 8
  nodes: 1
  least_nodes: 1
  ops: [alltoall]
  timings: |
    alltoall ranks=8 nodes=1 bytes=16MiB-256MiB
