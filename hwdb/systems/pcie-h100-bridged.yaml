format: 1
name: pcie-h100-bridged
title: 8 H100 PCIe in NVLink-bridged pairs, otherwise as pcie-gen5
extends: pcie-gen5
standing: assumed
source: a typical two-socket server, not one product
note: Between pairs NCCL goes through host memory, unless NCCL_P2P_LEVEL is raised.
tiers:
  root: {peer_access: off}
  sockets: {peer_access: off}
  bridge: {topology: mesh, size: 2, link: nvlink-bridge}
evidence:
  standing: derived
  source: the timings that the database was fitted to
  basis: extrapolated
