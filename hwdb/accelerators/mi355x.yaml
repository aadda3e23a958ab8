format: 1
title: AMD MI355X
standing: published
source: stas00/ml-engineering:compute/accelerator/README.md
device_names: {value: [AMD Instinct MI355X], standing: published, source: "public logs"}
bf16: 2500 TFLOP/s
fp16: 2500 TFLOP/s
fp8: 5000 TFLOP/s
fp4: {value: 10100 TFLOP/s, standing: published, source: "stas00/ml-engineering:compute/accelerator/README.md"}
memory: 288 GiB
memory_rate: 8 TB/s
training:
  standing: assumed
  source: no training run
  matmul_efficiency: 0.5
  fp8_efficiency: 0.47
  attention_efficiency: 0.3
