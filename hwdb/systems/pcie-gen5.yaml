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
  source: the timings that the database was fitted to
  basis: measured
  ranks: 8
  nodes: 1
  least_nodes: 1
  ops: [all_reduce, all_gather, reduce_scatter, alltoall, broadcast, reduce, sendrecv]
  timings: |
    all_reduce ranks=2-4 nodes=1 bytes=16MiB-16GiB
    all_reduce ranks=2-8 nodes=1 bytes=16MiB-128MiB
    all_reduce ranks=8 nodes=1 bytes=8MiB-128MiB
    all_gather ranks=2-4 nodes=1 bytes=16MiB-16GiB
    reduce_scatter ranks=2-4 nodes=1 bytes=16MiB-16GiB
    alltoall ranks=2 nodes=1 bytes=16MiB-16GiB
    broadcast ranks=2-4 nodes=1 bytes=16MiB-16GiB
    reduce ranks=2-4 nodes=1 bytes=16MiB-16GiB
    sendrecv ranks=2-4 nodes=1 bytes=16MiB-16GiB
