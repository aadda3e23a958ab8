format: 1
name: aws-p5en
title: AWS p5en, 8 H200 on NVSwitch, 16 x 200G EFA
extends: aws-p5
standing: published
source: stas00/ml-engineering:network/README.md
accelerator: h200-sxm
tiers:
  network: {link: efa-v3, nics: 16}
evidence:
  standing: derived
  source: the timings that the database was fitted to
  basis: extrapolated
