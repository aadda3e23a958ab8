format: 1
title: Intel Gaudi 3
standing: published
source: stas00/ml-engineering:compute/accelerator/README.md
bf16: 1677 TFLOP/s
fp16: 1677 TFLOP/s
fp8: 1677 TFLOP/s
memory: 128 GiB
memory_rate: 3.7 TB/s
