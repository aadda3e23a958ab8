format: 1
title: NVIDIA H100 NVL
standing: published
source: https://www.aiminingco.com/gpu/h100-nvl/specs
bf16: {value: 835 TFLOP/s, standing: assumed, source: "unverified"}
fp16: {value: 835 TFLOP/s, standing: assumed, source: "unverified"}
fp8: {value: 1671 TFLOP/s, standing: assumed, source: "unverified"}
memory: 94 GiB
memory_rate: 3.9 TB/s
