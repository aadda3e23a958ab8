format: 1
title: xGMI (Infinity Fabric) of MI355X
extends: xgmi-mi300
standing: published
source: stas00/ml-engineering:network/README.md
rate: 76.5 GB/s
efficiency: {value: 0.8, standing: assumed, source: "no ceiling is stated, and runs exceed the 75% of MI300X"}
