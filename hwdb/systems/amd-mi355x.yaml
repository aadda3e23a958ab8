format: 1
name: amd-mi355x
title: AMD MI355X, 8 GPUs in an xGMI mesh, 8 x 400G RoCE
extends: amd-mi300x
standing: published
source: stas00/ml-engineering:network/README.md
accelerator: mi355x
library: rccl-cdna4
tiers:
  xgmi: {link: xgmi-mi355x}
evidence:
  standing: derived
  source: the timings that the database was fitted to
  basis: measured
  ranks: 16
  nodes: 2
  least_nodes: 1
  ops: [all_reduce, alltoall]
  timings: |
    all_reduce ranks=8 nodes=1 bytes=1MiB-8GiB
    all_reduce ranks=16 nodes=2 bytes=16-16GiB
    alltoall ranks=8 nodes=1 bytes=8MiB-128MiB
    alltoall ranks=16 nodes=2 bytes=256-16GiB
