format: 1
name: hgx-h800
title: HGX H800, 8 GPUs on NVSwitch with 8 links each, 8 x NDR
extends: dgx-h100
standing: published
source: ArthurChiao/arthurchiao.github.io:_posts/2023-10-25-gpu-data-sheets.md
accelerator: h800-sxm
tiers:
  nvlink:
    links: {value: 8, standing: derived, source: "200 GB/s one way, at 25 GB/s a link"}
evidence:
  standing: derived
  source: the timings that the database was fitted to
  basis: extrapolated
