format: 1
name: pcie-l40s
title: 8 L40S through host memory, otherwise as pcie-gen4
extends: pcie-gen4
standing: assumed
source: a typical two-socket server, not one product
note: CUDA has peer access, but NCCL goes through host memory across a root unless NCCL_P2P_LEVEL is raised. For a job of two GPUs on an AMD host it uses peer access, so set root.peer_access on.
accelerator: l40s
tiers:
  root: {peer_access: off}
  sockets: {peer_access: off}
evidence:
  standing: derived
  source: the timings that the database was fitted to
  basis: extrapolated
