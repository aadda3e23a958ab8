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
  source: the runs listed in docs/accuracy.md
  basis: measured
  ranks: 16
  nodes: 2
  ops: [all_reduce, alltoall]
