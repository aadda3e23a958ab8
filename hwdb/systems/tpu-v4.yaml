format: 1
name: tpu-v4
title: Google TPU v4, slices up to 16x16x16
standing: published
source: https://docs.cloud.google.com/tpu/docs/v4
accelerator: tpu-v4
library: xla
per_node: 4
tiers:
  ici: {topology: torus, link: ici-v4, shape: 16x16x16, cube: 4, twist: true}
  network:
    topology: fat-tree
    nics: 4 # a share for each chip
    link:
      extends: tpu-dcn
      rate: {value: 50 Gb/s, standing: published, source: "jax-ml/scaling-book:tpus.md"}
evidence:
  standing: derived
  source: the timings that the database was fitted to
  basis: specification
