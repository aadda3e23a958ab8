format: 1
title: NVIDIA A100 SXM, 40 GB
extends: a100-sxm
standing: published
source: stas00/ml-engineering:compute/accelerator/README.md
bf16: 312 TFLOP/s
fp16: 312 TFLOP/s
memory: 40 GiB
memory_rate: {value: 1.555 TB/s, standing: assumed, source: "unverified"}
