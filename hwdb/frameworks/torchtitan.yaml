format: 1
title: torchtitan, and other trainers built on PyTorch's FSDP
standing: published
source: https://github.com/pytorch/torchtitan/tree/b5bcd76c6
schedules: [1f1b]
reshards_stages: false
# PyTorch's own attention is FlashAttention-2, which attains about 0.6 of cuDNN's rate on Hopper.
attention_scale: {value: 1.81, prior: 1.4, standing: tuned, source: "the training runs listed in docs/accuracy.md"}
# Checkpointing stops before a layer's last GEMM, whose result the backward pass never reads.
full_share: {value: 0.465, prior: 0.8, standing: tuned, source: "the training runs listed in docs/accuracy.md"}
selective_share: {value: 0.5, standing: derived, source: "its policy repeats every second GEMM"}
