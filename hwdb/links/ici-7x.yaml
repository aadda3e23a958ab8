format: 1
title: TPU 7x ICI
extends: ici-v5p
rate: {value: 100 GB/s, standing: derived, source: "1200 GB/s both ways over 6 links; https://docs.cloud.google.com/tpu/docs/tpu7x"}
