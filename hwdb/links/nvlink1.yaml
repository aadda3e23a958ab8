format: 1
title: NVLink 1 (P100)
standing: published
source: chenzomi12/AISystem:02Hardware/04NVIDIA/05DeepNvlink.md
note: The flit layout is documented only for NVLink 1; later generations are assumed to keep it.
role: peer
lanes: 8
signalling: {value: 20 Gb/s, standing: assumed, source: "unverified; the data rate is published"}
flit: 16 B
header: 16 B
max_payload: 256 B
latency: {value: 0.4 us, standing: assumed, source: "unverified; no vendor figure, and software sees 1-2 us"}
transport:
  payload: {value: 128 B, standing: published, source: "https://github.com/NVIDIA/nccl-tests/issues/149"}
