format: 1
name: pcie-rtx5090
title: 8 RTX 5090 without peer access, otherwise as pcie-gen5
extends: pcie-gen5
standing: assumed
source: a typical two-socket server, not one product
note: That the stock driver gives neither peer access nor GPUDirect RDMA is unverified.
accelerator: rtx5090
tiers:
  root: {peer_access: off}
  sockets: {peer_access: off}
  network: {gpudirect: off}
evidence:
  standing: derived
  source: the timings that the database was fitted to
  basis: extrapolated
