format: 1
name: perlmutter
title: NERSC Perlmutter, 4 A100 in an NVLink mesh, 4 x Slingshot 11
standing: published
source: NERSC/nccl-ofi-plugin; https://devblogs.nvidia.com/introducing-hgx-a100-most-powerful-accelerated-server-platform-for-ai-hpc/
note: Its dragonfly is taken to be non-blocking.
accelerator: a100-sxm-40gb
library: nccl-ampere
per_node: 4
tiers:
  nvlink: {topology: mesh, link: nvlink3, links: 12}
  network: {topology: fat-tree, link: slingshot11, nics: 4, via: pcie4, through_root: true}
evidence:
  standing: derived
  source: the runs listed in docs/accuracy.md
  basis: measured
  ranks: 512
  nodes: 256
  ops: [all_reduce, all_gather, reduce_scatter, sendrecv]
