format: 1
title: NVLink 5 (B200, B300, GB200, GB300)
extends: nvlink1
standing: published
source: stas00/ml-engineering:network/README.md
lanes: 2
signalling: {value: 212.5 Gb/s, standing: derived, source: "nvidia-smi prints 53.125 GB/s for the two lanes"}
encoding: {value: 16/17, standing: derived, source: "data rate over signalling rate"}
flit: {value: 16 B, standing: assumed, source: "as NVLink 1; not documented since"}
header: {value: 16 B, standing: assumed, source: "as NVLink 1; not documented since"}
max_payload: {value: 256 B, standing: assumed, source: "as NVLink 1; not documented since"}
