format: 1
name: pcie-a100-bridged
title: 8 A100 PCIe in NVLink-bridged pairs, otherwise as pcie-gen4
extends: pcie-gen4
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
  basis: measured
  ranks: 4
  nodes: 1
  least_nodes: 1
  ops: [all_reduce]
  timings: |
    all_reduce ranks=2-4 nodes=1 bytes=8-8GiB
