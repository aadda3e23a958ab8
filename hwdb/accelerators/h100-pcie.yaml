format: 1
title: NVIDIA H100 PCIe
standing: published
source: stas00/ml-engineering:compute/accelerator/README.md
bf16: 756 TFLOP/s
fp16: 756 TFLOP/s
fp8: 1513 TFLOP/s
memory: 80 GiB
memory_rate: 2.0 TB/s
