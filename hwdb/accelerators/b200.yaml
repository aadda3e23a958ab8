format: 1
title: NVIDIA B200
standing: published
source: stas00/ml-engineering:compute/accelerator/README.md
bf16: 2250 TFLOP/s
fp16: 2250 TFLOP/s
fp8: 4500 TFLOP/s
memory: 180 GiB
memory_rate: 7.7 TB/s
