format: 1
title: Google TPU 7x, one chip
standing: published
source: https://docs.cloud.google.com/tpu/docs/tpu7x
bf16: 2307 TFLOP/s
fp8: 4614 TFLOP/s
memory: 192 GiB
memory_rate: 7.38 TB/s
