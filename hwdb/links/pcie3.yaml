format: 1
title: PCIe Gen3 x16; set `lanes` for another width
extends: pcie4
standing: published
source: pcie-bench/pcie-model:model/pcie.py
signalling: 8 GT/s
transport:
  standing: fitted
  source: the runs listed in docs/accuracy.md
  efficiency: 0.441
