format: 1
name: pcie-rtx4090
title: 8 RTX 4090 without peer access, otherwise as pcie-gen4
extends: pcie-gen4
standing: assumed
source: a typical two-socket server, not one product
note: The stock driver gives no peer access. That it gives no GPUDirect RDMA is unverified.
accelerator: rtx4090
tiers:
  root: {peer_access: off}
  sockets: {peer_access: off}
  network: {gpudirect: off}
evidence:
  standing: derived
  source: the timings that the database was fitted to
  basis: measured
  ranks: 8
  nodes: 1
  least_nodes: 1
  ops: [all_reduce]
  timings: |
    all_reduce ranks=8 nodes=1 bytes=8MiB-128MiB
