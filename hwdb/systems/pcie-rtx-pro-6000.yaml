format: 1
name: pcie-rtx-pro-6000
title: 8 RTX PRO 6000 through host memory, otherwise as pcie-gen5
extends: pcie-gen5
standing: assumed
source: a typical two-socket server, not one product
note: CUDA has peer access, but NCCL goes through host memory across a root unless NCCL_P2P_LEVEL is raised.
accelerator: rtx-pro-6000
tiers:
  root: {peer_access: off}
  sockets: {peer_access: off}
evidence:
  standing: derived
  source: the runs listed in docs/accuracy.md
  basis: measured
  ranks: 4
  nodes: 1
  ops: [all_reduce, all_gather, reduce_scatter, alltoall, broadcast, reduce, sendrecv]
