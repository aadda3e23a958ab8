format: 1
title: RoCE v2 on 25G Ethernet
extends: roce-400g
standing: published
source: stas00/ml-engineering:network/README.md
lanes: {value: 1, standing: assumed, source: "the usual port"}
rate: 25 Gb/s
