format: 1
name: amd-mi325x
title: AMD MI325X, 8 GPUs in an xGMI mesh, 8 x 400G RoCE
extends: amd-mi300x
standing: published
source: stas00/ml-engineering:network/README.md
accelerator: mi325x
evidence:
  standing: derived
  source: the timings that the database was fitted to
  basis: extrapolated
