format: 1
title: NVIDIA H20
standing: published
source: ArthurChiao/arthurchiao.github.io:_posts/2023-10-25-gpu-data-sheets.md
bf16: 148 TFLOP/s
fp16: 148 TFLOP/s
fp8: 296 TFLOP/s
memory: 96 GiB
memory_rate: 4.0 TB/s
