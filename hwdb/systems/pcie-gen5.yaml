format: 1
name: pcie-gen5
title: 8 PCIe Gen5 GPUs, 4 on each of 2 sockets, 2 x 400G
standing: assumed
source: a typical two-socket server, not one product
accelerator: h100-pcie
library: nccl-hopper
per_node: 8
tiers:
  root: {topology: switch, size: 4, link: pcie5}
  # The link between sockets is taken to match one x16 slot.
  sockets: {topology: tree, link: pcie5}
  network: {topology: fat-tree, link: ib-ndr, nics: 2, via: pcie5, through_root: true}
evidence:
  standing: derived
  source: the runs listed in docs/accuracy.md
  basis: measured
  ranks: 8
  nodes: 1
  ops: [all_reduce, all_gather, reduce_scatter, alltoall, broadcast, reduce, sendrecv]
