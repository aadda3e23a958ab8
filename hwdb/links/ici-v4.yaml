format: 1
title: TPU v4 ICI
extends: ici-v5p
rate: {value: 50 GB/s, standing: published, source: "https://docs.cloud.google.com/tpu/docs/v4"}
