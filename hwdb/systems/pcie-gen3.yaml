format: 1
name: pcie-gen3
title: 8 PCIe Gen3 GPUs, in pairs under switches on 2 sockets, 1 x 100G
standing: assumed
source: a typical two-socket server, not one product
accelerator: v100-sxm
library: nccl-volta
per_node: 8
tiers:
  switch: {topology: switch, size: 2, link: pcie3}
  root: {topology: tree, size: 4, link: pcie3}
  # The link between sockets is taken to match one x16 slot.
  sockets: {topology: tree, link: pcie3}
  network: {topology: fat-tree, link: ib-edr, nics: 1, via: pcie3}
evidence:
  standing: derived
  source: the timings that the database was fitted to
  basis: measured
  ranks: 8
  nodes: 1
  least_nodes: 1
  ops: [all_reduce]
  timings: |
    all_reduce ranks=2-8 nodes=1 bytes=400000-258000000
