format: 1
title: PCIe Gen5 x16; set `lanes` for another width
extends: pcie4
standing: published
source: pcie-bench/pcie-model:model/pcie.py
signalling: 32 GT/s
