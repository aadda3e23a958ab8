format: 1
name: hgx-a800
title: HGX A800, 8 GPUs on NVSwitch with 8 links each, 8 x HDR
extends: dgx-a100
standing: published
source: ArthurChiao/arthurchiao.github.io:_posts/2023-09-16-gpu-advanced-notes-1-zh.md
accelerator: a800-sxm
tiers:
  nvlink: {links: 8}
evidence:
  standing: derived
  source: the timings that the database was fitted to
  basis: extrapolated
