format: 1
name: hgx-h20
title: HGX H20, 8 GPUs on NVSwitch, 8 x NDR
extends: dgx-h100
standing: published
source: ArthurChiao/arthurchiao.github.io:_posts/2023-09-16-gpu-advanced-notes-1-zh.md
accelerator: h20
evidence:
  standing: derived
  source: the timings that the database was fitted to
  basis: extrapolated
