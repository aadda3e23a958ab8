format: 1
title: NVIDIA GB200, one GPU
standing: published
source: stas00/ml-engineering:compute/accelerator/README.md
bf16: 2500 TFLOP/s
fp16: 2500 TFLOP/s
fp8: 5000 TFLOP/s
memory: 186 GiB
memory_rate: 8 TB/s
