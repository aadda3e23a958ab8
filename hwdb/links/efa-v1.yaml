format: 1
title: AWS EFA v1 (p4d), 100 Gb/s
extends: efa-v2
standing: published
source: stas00/ml-engineering:network/README.md
rate: 100 Gb/s
transport:
  standing: fitted
  source: the runs listed in docs/accuracy.md
  step: {value: 32.9 us, prior: 30 us}
