format: 1
name: gcp-a3-high
title: Google Cloud A3 High, 8 H100 on NVSwitch, 4 x 200G TCPX
standing: published
source: stas00/ml-engineering:network/README.md; GoogleCloudPlatform/container-engine-accelerators:gpudirect-tcpx/nccl-config.yaml
accelerator: h100-sxm
library: nccl-hopper
per_node: 8
algorithms: [ring, tree]
protocols: [simple]
tiers:
  nvlink: {topology: switch, link: nvlink4, links: 18, reduction: true}
  network: {topology: fat-tree, link: tcpx, nics: 4, via: pcie5}
evidence:
  standing: derived
  source: the timings that the database was fitted to
  basis: measured
  ranks: 16
  nodes: 2
  least_nodes: 2
  ops: [all_gather]
  timings: |
    all_gather ranks=16 nodes=2 bytes=1MiB-512MiB
