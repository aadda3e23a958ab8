format: 1
name: pcie-gen6
title: 8 PCIe Gen6 GPUs, 4 on each of 2 sockets, 2 x 800G
standing: assumed
source: a typical two-socket server, not one product
accelerator: h100-pcie
library: nccl-hopper
per_node: 8
tiers:
  root: {topology: switch, size: 4, link: pcie6}
  # The link between sockets is taken to match one x16 slot.
  sockets: {topology: tree, link: pcie6}
  network: {topology: fat-tree, link: ib-xdr, nics: 2, via: pcie6, through_root: true}
evidence:
  standing: derived
  source: the timings that the database was fitted to
  basis: specification
