format: 1
title: InfiniBand XDR, 800 Gb/s
extends: ib-ndr
standing: published
source: linux-rdma/rdma-core:libibmad/dump.c
signalling: 212.5 Gb/s
radix: {value: 144, standing: published, source: "https://ziash.github.io/nvidia-nca-aiio-study-guide/02-ai-infrastructure/09-high-speed-network-options/"}
