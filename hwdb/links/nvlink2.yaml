format: 1
title: NVLink 2 (V100)
extends: nvlink1
standing: published
source: stas00/ml-engineering:network/README.md
lanes: 8
signalling: {value: 25.78125 Gb/s, standing: assumed, source: "unverified; the data rate of 25 Gb/s is published"}
encoding: {value: 64/66, standing: derived, source: "data rate over signalling rate"}
flit: {value: 16 B, standing: assumed, source: "as NVLink 1; not documented since"}
header: {value: 16 B, standing: assumed, source: "as NVLink 1; not documented since"}
max_payload: {value: 256 B, standing: assumed, source: "as NVLink 1; not documented since"}
