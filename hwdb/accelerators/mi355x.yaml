format: 1
title: AMD MI355X
standing: published
source: stas00/ml-engineering:compute/accelerator/README.md
bf16: 2500 TFLOP/s
fp16: 2500 TFLOP/s
fp8: 5000 TFLOP/s
memory: 288 GiB
memory_rate: 8 TB/s
