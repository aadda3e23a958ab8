format: 1
name: hgx-a100-roce
title: HGX A100, 8 GPUs on NVSwitch, 16 x 100G RoCE
extends: dgx-a100
standing: published
source: oracle-quickstart/oci-hpc-oke:README.md
tiers:
  network: {link: roce-100g, nics: 16, reduction: false}
evidence:
  standing: derived
  source: the timings that the database was fitted to
  basis: measured
  ranks: 16
  nodes: 2
  least_nodes: 2
  ops: [all_reduce]
  timings: |
    all_reduce ranks=16 nodes=2 bytes=8-8GiB
    all_reduce ranks=16 nodes=2 bytes=1GiB-8GiB algorithm=ring
