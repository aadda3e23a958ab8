format: 1
title: NVLink-C2C, from a Grace CPU to its GPU
standing: published
source: ArthurChiao/arthurchiao.github.io:_posts/2023-09-16-gpu-advanced-notes-4-zh.md
note: No packet format is public, so its efficiency is derived from measured copies.
role: host
rate: 450 GB/s
efficiency: {value: 0.82, standing: derived, source: "359-377 GB/s measured; stas00/ml-engineering:network/README.md"}
latency: {value: 0.4 us, standing: assumed, source: "as NVLink"}
