format: 1
name: pcie-a100-bridged
title: 8 A100 PCIe in NVLink-bridged pairs, otherwise as pcie-gen4
extends: pcie-gen4
standing: assumed
source: a typical two-socket server, not one product
tiers:
  bridge: {topology: mesh, size: 2, link: nvlink-bridge}
evidence:
  standing: derived
  source: the runs listed in docs/accuracy.md
  basis: extrapolated
