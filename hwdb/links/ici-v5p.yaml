format: 1
title: TPU v5p ICI
standing: published
source: https://docs.cloud.google.com/tpu/docs/v5p-training
note: No packet format is public, so its efficiency is assumed.
role: peer
rate: {value: 100 GB/s, standing: derived, source: "1200 GB/s both ways over 6 links"}
efficiency: {value: 0.92, standing: assumed, source: "planning figures are 90% of nominal; jax-ml/scaling-book:tpus.md"}
latency: {value: 1 us, standing: published, source: "jax-ml/scaling-book:tpus.md"}
