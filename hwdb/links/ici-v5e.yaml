format: 1
title: TPU v5e ICI
extends: ici-v5p
rate: {value: 50 GB/s, standing: derived, source: "400 GB/s both ways over 4 links; google/ml-workload-debugging-wiki:_wiki/entities/cloud-tpu.md"}
