format: 1
title: Google's GPUDirect-TCPX (A3 High), 200 Gb/s
extends: tcpxo
standing: published
source: stas00/ml-engineering:network/README.md
note: The host's TCP stack handles the headers, and the payload goes straight to the GPU.
rate: 200 Gb/s
transport:
  standing: fitted
  source: the runs listed in docs/accuracy.md
  step: {value: 71.7 us, prior: 15 us}
  efficiency: {value: 0.863, prior: 0.8}
