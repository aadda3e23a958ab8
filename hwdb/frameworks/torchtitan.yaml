format: 1
title: torchtitan, and other trainers built on PyTorch's FSDP
standing: published
source: https://github.com/pytorch/torchtitan/tree/b5bcd76c6
schedules: [1f1b]
