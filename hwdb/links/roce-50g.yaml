format: 1
title: RoCE v2 on 50G Ethernet
extends: roce-400g
standing: published
source: stas00/ml-engineering:network/README.md
lanes: {value: 2, standing: assumed, source: "the usual port"}
rate: 50 Gb/s
