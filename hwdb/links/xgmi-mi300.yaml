format: 1
title: xGMI (Infinity Fabric) of MI300X and MI325X
standing: published
source: ROCm/ROCm:docs/conceptual/gpu-arch/mi300.md
note: No packet format is public, so its efficiency is AMD's stated ceiling.
role: peer
lanes: 16
signalling: {value: 32 GT/s, standing: derived, source: "64 GB/s over 16 lanes"}
efficiency: {value: 48/64, standing: derived, source: "https://github.com/ROCm/rccl/issues/1210"}
latency: {value: 0.5 us, standing: assumed, source: "no figure is published"}
