format: 1
name: gb300-nvl72
title: NVIDIA GB300 NVL72, 72 GPUs on NVSwitch in hosts of 4, 4 x 800G a host
extends: gb200-nvl72
standing: published
source: https://docs.nvidia.com/enterprise-reference-architectures/nvl72-ai-factory/latest/components.html
accelerator: gb300
tiers:
  network: {link: ib-xdr, via: pcie6}
evidence:
  standing: derived
  source: the timings that the database was fitted to
  basis: extrapolated
