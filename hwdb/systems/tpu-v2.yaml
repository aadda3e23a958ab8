format: 1
name: tpu-v2
title: Google TPU v2, slices up to 16x16
standing: published
source: chenzomi12/AISystem:02Hardware/05Abroad/07TPU3.md
note: Chips per host, and that only a full axis wraps, are unverified.
accelerator: tpu-v2
library: xla
per_node: {value: 4, standing: assumed, source: unverified}
tiers:
  ici: {topology: torus, link: ici-v2, shape: 16x16}
  network:
    topology: fat-tree
    nics: 4 # a share for each chip
    link:
      extends: tpu-dcn
      rate: {value: 25 Gb/s, standing: assumed, source: "unknown; as v5e"}
evidence:
  standing: derived
  source: the timings that the database was fitted to
  basis: specification
