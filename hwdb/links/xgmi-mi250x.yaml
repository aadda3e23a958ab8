format: 1
title: xGMI (Infinity Fabric) of MI250X
extends: xgmi-mi300
standing: published
source: ROCm/ROCm:docs/conceptual/gpu-arch/mi250.md
signalling: 25 GT/s
efficiency: {value: 36/50, standing: derived, source: "ROCm/rccl:src/graph/topo.h"}
