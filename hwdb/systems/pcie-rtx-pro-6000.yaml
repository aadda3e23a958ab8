format: 1
name: pcie-rtx-pro-6000
title: 8 RTX PRO 6000 through host memory, otherwise as pcie-gen5
extends: pcie-gen5
standing: assumed
source: a typical two-socket server, not one product
note: CUDA has peer access, but NCCL goes through host memory across a root unless NCCL_P2P_LEVEL is raised. For a job of two GPUs on an AMD host it uses peer access, so set root.peer_access on.
accelerator: rtx-pro-6000
tiers:
  root: {peer_access: off}
  sockets: {peer_access: off}
evidence:
  standing: derived
  source: the timings that the database was fitted to
  basis: measured
  ranks: 4
  nodes: 1
  least_nodes: 1
  ops: [all_reduce, all_gather, reduce_scatter, alltoall, broadcast, reduce, sendrecv]
  timings: |
    all_reduce ranks=4 nodes=1 bytes=16MiB-16GiB
    all_gather ranks=4 nodes=1 bytes=16MiB-16GiB
    reduce_scatter ranks=4 nodes=1 bytes=16MiB-16GiB
    alltoall ranks=4 nodes=1 bytes=16MiB-16GiB
    broadcast ranks=4 nodes=1 bytes=16MiB-16GiB
    reduce ranks=4 nodes=1 bytes=16MiB-16GiB
    sendrecv ranks=4 nodes=1 bytes=16MiB-16GiB
