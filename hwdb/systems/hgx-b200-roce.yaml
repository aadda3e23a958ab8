format: 1
name: hgx-b200-roce
title: HGX B200, 8 GPUs on NVSwitch, 8 x 400G RoCE
extends: dgx-b200
standing: published
source: stas00/ml-engineering:network/README.md
tiers:
  network: {link: roce-400g, reduction: false}
evidence:
  standing: derived
  source: the timings that the database was fitted to
  basis: measured
  ranks: 16
  nodes: 2
  least_nodes: 2
  ops: [all_reduce, all_gather]
  timings: |
    all_reduce ranks=16 nodes=2 bytes=8MiB-8GiB
    all_gather ranks=16 nodes=2 bytes=1KiB-8GiB
