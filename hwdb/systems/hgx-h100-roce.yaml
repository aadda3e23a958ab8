format: 1
name: hgx-h100-roce
title: HGX H100, 8 GPUs on NVSwitch, 8 x 400G RoCE
extends: dgx-h100
standing: published
source: stas00/ml-engineering:network/README.md
tiers:
  network: {link: roce-400g, reduction: false}
evidence:
  standing: derived
  source: the timings that the database was fitted to
  basis: measured
  ranks: 1024
  nodes: 128
  least_nodes: 128
  ops: [all_reduce]
  timings: |
    all_reduce ranks=1024 nodes=128 bytes=1GiB-16GiB algorithm=ring
