format: 1
name: dgx-spark
title: NVIDIA DGX Spark, 1 GB10, 1 x 200G RoCE
standing: published
source: NVIDIA/dgx-spark-playbooks:nvidia/connect-two-sparks
note: The port shows as two devices, each on PCIe Gen5 x4. The second port shares those links.
accelerator: gb10
library: nccl-blackwell
per_node: 1
tiers:
  network:
    topology: fat-tree
    link: roce-200g
    nics: 1
    devices_per_nic: 2
    gpudirect: off
    via:
      extends: pcie5
      lanes: {value: 8, standing: derived, source: "two x4 links; ServeTheHome, The NVIDIA GB10 ConnectX-7 200GbE Networking is Really Different"}
      staging.efficiency: {value: 1, standing: derived, source: "the GPU and the CPU have one memory, so nothing crosses PCIe twice"}
evidence:
  standing: derived
  source: the timings that the database was fitted to
  basis: measured
  ranks: 2
  nodes: 2
  least_nodes: 2
  ops: [all_reduce, all_gather]
  timings: |
    all_reduce ranks=2 nodes=2 bytes=8KiB-64KiB
    all_gather ranks=2 nodes=2 bytes=8MiB-16GiB
