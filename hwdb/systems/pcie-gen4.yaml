format: 1
name: pcie-gen4
title: 8 PCIe Gen4 GPUs, 4 on each of 2 sockets, 2 x 200G
standing: assumed
source: a typical two-socket server, not one product
accelerator: a100-pcie
library: nccl-ampere
per_node: 8
tiers:
  root: {topology: switch, size: 4, link: pcie4}
  # The link between sockets is taken to match one x16 slot.
  sockets: {topology: tree, link: pcie4}
  network: {topology: fat-tree, link: ib-hdr, nics: 2, via: pcie4, through_root: true}
evidence:
  standing: derived
  source: the timings that the database was fitted to
  basis: measured
  ranks: 8
  nodes: 2
  least_nodes: 1
  ops: [all_reduce, all_gather, reduce_scatter, alltoall, broadcast, sendrecv]
  timings: |
    all_reduce ranks=2 nodes=1 bytes=1KiB-1GiB
    all_reduce ranks=2-8 nodes=1 bytes=8MiB-128MiB
    all_reduce ranks=2 nodes=2 bytes=1KiB-1GiB
    all_gather ranks=2 nodes=1 bytes=1KiB-1GiB
    all_gather ranks=2 nodes=2 bytes=1KiB-1GiB
    reduce_scatter ranks=2 nodes=1 bytes=1KiB-1GiB
    reduce_scatter ranks=2 nodes=2 bytes=1KiB-1GiB
    alltoall ranks=2 nodes=1 bytes=1KiB-1GiB
    alltoall ranks=2 nodes=2 bytes=1KiB-1GiB
    broadcast ranks=2 nodes=1 bytes=1KiB-1GiB
    sendrecv ranks=2 nodes=1 bytes=1KiB-1GiB
    sendrecv ranks=2 nodes=2 bytes=1KiB-1GiB
