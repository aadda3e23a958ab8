format: 1
title: NVLink 3 (A100)
extends: nvlink1
standing: published
source: stas00/ml-engineering:network/README.md
lanes: 4
signalling: {value: 50 Gb/s, standing: assumed, source: "unverified; this is the published data rate"}
