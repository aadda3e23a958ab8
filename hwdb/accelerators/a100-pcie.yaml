format: 1
title: NVIDIA A100 PCIe, 80 GB
standing: published
source: ArthurChiao/arthurchiao.github.io:_posts/2023-10-25-gpu-data-sheets.md
bf16: 312 TFLOP/s
fp16: 312 TFLOP/s
memory: 80 GiB
memory_rate: 1.935 TB/s
