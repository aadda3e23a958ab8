format: 1
name: hgx-h200-roce
title: HGX H200, 8 GPUs on NVSwitch, 8 x 400G RoCE
extends: dgx-h200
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
  ops: [all_gather]
  timings: |
    all_gather ranks=16 nodes=2 bytes=1KiB-8GiB
