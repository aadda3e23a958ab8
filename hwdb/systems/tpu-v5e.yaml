format: 1
name: tpu-v5e
title: Google TPU v5e, slices up to 16x16
standing: published
source: google/ml-workload-debugging-wiki:_wiki/entities/cloud-tpu.md
accelerator: tpu-v5e
library: xla
per_node: 8
tiers:
  ici: {topology: torus, link: ici-v5e, shape: 16x16}
  network:
    topology: fat-tree
    nics: 8 # a share for each chip
    link:
      extends: tpu-dcn
      rate: 25 Gb/s
evidence:
  standing: derived
  source: the timings that the database was fitted to
  basis: measured
  ranks: 8
  nodes: 1
  least_nodes: 1
  ops: [all_reduce]
  timings: |
    all_reduce ranks=8 nodes=1 bytes=128MiB-256MiB
