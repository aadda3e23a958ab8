format: 1
name: tpu-v3
title: Google TPU v3, slices up to 32x32
standing: published
source: https://docs.cloud.google.com/tpu/docs/v3
note: That only a full axis wraps is unverified.
accelerator: tpu-v3
library: xla
per_node: 8
tiers:
  ici: {topology: torus, link: ici-v3, shape: 32x32}
  network:
    topology: fat-tree
    nics: 8 # a share for each chip
    link:
      extends: tpu-dcn
      rate: {value: 25 Gb/s, standing: assumed, source: "unknown; as v5e"}
evidence:
  standing: derived
  source: the timings that the database was fitted to
  basis: specification
