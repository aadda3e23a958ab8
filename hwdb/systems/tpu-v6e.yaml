format: 1
name: tpu-v6e
title: Google TPU v6e, slices up to 16x16
standing: published
source: https://docs.cloud.google.com/tpu/docs/v6e
accelerator: tpu-v6e
library: xla
per_node: 8
tiers:
  ici: {topology: torus, link: ici-v6e, shape: 16x16}
  network:
    topology: fat-tree
    nics: 8 # a share for each chip
    link:
      extends: tpu-dcn
      rate: 100 Gb/s
evidence:
  standing: derived
  source: the timings that the database was fitted to
  basis: measured
  ranks: 256
  nodes: 1
  least_nodes: 1
  ops: [all_reduce, sendrecv]
  timings: |
    all_reduce ranks=256 nodes=1 bytes=578MiB
    sendrecv ranks=8 nodes=1 bytes=1MiB-64MiB
