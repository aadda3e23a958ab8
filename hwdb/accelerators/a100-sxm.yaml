format: 1
title: NVIDIA A100 SXM, 80 GB
standing: published
source: stas00/ml-engineering:compute/accelerator/README.md
bf16: 312 TFLOP/s
fp16: 312 TFLOP/s
memory: 80 GiB
memory_rate: 2.039 TB/s
