format: 1
title: NVLink 3 (A100)
extends: nvlink1
standing: published
source: stas00/ml-engineering:network/README.md
lanes: 4
signalling: {value: 50 Gb/s, standing: assumed, source: "unverified; this is the published data rate"}
flit: {value: 16 B, standing: assumed, source: "as NVLink 1; not documented since"}
header: {value: 16 B, standing: assumed, source: "as NVLink 1; not documented since"}
max_payload: {value: 256 B, standing: assumed, source: "as NVLink 1; not documented since"}
