format: 1
name: tpu-v5p
title: Google TPU v5p, slices up to 16x16x24
standing: published
source: https://docs.cloud.google.com/tpu/docs/v5p-training
accelerator: tpu-v5p
library: xla
per_node: 4
tiers:
  ici: {topology: torus, link: ici-v5p, shape: 16x16x24, cube: 4, twist: true}
  network:
    topology: fat-tree
    nics: 4 # a share for each chip
    link:
      extends: tpu-dcn
      rate: 50 Gb/s
evidence:
  standing: derived
  source: the timings that the database was fitted to
  basis: measured
  ranks: 4
  nodes: 1
  least_nodes: 1
  ops: [sendrecv]
  timings: |
    sendrecv ranks=4 nodes=1 bytes=1MiB-64MiB
