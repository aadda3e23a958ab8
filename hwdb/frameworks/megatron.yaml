format: 1
title: Megatron-LM, and NeMo and Megatron Bridge, which build on it
standing: published
source: https://github.com/NVIDIA/Megatron-LM/tree/d98e8a64dd
schedules: [1f1b]
