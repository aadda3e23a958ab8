format: 1
name: hgx-a100x4
title: HGX A100, 4 GPUs in an NVLink mesh, 4 x HDR
standing: published
source: https://devblogs.nvidia.com/introducing-hgx-a100-most-powerful-accelerated-server-platform-for-ai-hpc/
accelerator: a100-sxm
library: nccl-ampere
per_node: 4
tiers:
  nvlink: {topology: mesh, link: nvlink3, links: 12}
  network: {topology: fat-tree, link: ib-hdr, nics: 4, via: pcie4, rails: true, reduction: true}
evidence:
  standing: derived
  source: the timings that the database was fitted to
  basis: measured
  ranks: 4
  nodes: 1
  least_nodes: 1
  ops: [all_reduce]
  timings: |
    all_reduce ranks=4 nodes=1 bytes=8-16GiB
