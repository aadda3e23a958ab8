format: 1
title: TPU v6e ICI
extends: ici-v5p
rate: {value: 100 GB/s, standing: derived, source: "800 GB/s both ways over 4 links; https://docs.cloud.google.com/tpu/docs/v6e"}
