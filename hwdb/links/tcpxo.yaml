format: 1
title: Google's GPUDirect-TCPXO (A3 Mega), 200 Gb/s
extends: efa-v2
standing: published
source: stas00/ml-engineering:network/README.md
port: {value: other, standing: assumed, source: by definition}
note: No packet format is public. Like EFA, it is a cloud's own transport under an NCCL plugin, and starts from EFA's costs.
rate: 200 Gb/s
transport:
  standing: fitted
  source: the runs listed in docs/accuracy.md
  step: 5.67 us
