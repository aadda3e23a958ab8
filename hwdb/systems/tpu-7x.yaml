format: 1
name: tpu-7x
title: Google TPU 7x, slices up to 16x24x24
standing: published
source: https://docs.cloud.google.com/tpu/docs/tpu7x
note: A rank is a chip of two chiplets. The shape of its 9216 chips, and that whole cubes wrap, are unverified.
accelerator: tpu-7x
library: xla
per_node: 4
tiers:
  ici: {topology: torus, link: ici-7x, shape: {value: 16x24x24, standing: assumed, source: unverified}, cube: {value: 4, standing: assumed, source: unverified}}
  network:
    topology: fat-tree
    nics: 4 # a share for each chip
    link:
      extends: tpu-dcn
      rate: 100 Gb/s
evidence:
  standing: derived
  source: the timings that the database was fitted to
  basis: specification
