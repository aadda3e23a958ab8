format: 1
name: dgx-b300
title: NVIDIA DGX B300, 8 GPUs on NVSwitch, 8 x XDR
extends: dgx-b200
standing: published
source: stas00/ml-engineering:network/README.md
accelerator: b300
tiers:
  network: {link: ib-xdr, via: pcie6}
evidence:
  standing: derived
  source: the timings that the database was fitted to
  basis: extrapolated
