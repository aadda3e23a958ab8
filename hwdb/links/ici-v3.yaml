format: 1
title: TPU v3 ICI
extends: ici-v5p
rate: {value: 82 GB/s, standing: derived, source: "340 TB/s over 1024 chips of 4 links; other sources say 70 and 100"}
