format: 1
name: polaris
title: ALCF Polaris, 4 A100 in an NVLink mesh, 2 x Slingshot 11
extends: perlmutter
standing: assumed
source: the system's public description, unverified
tiers:
  network: {nics: 2}
evidence:
  standing: derived
  source: the timings that the database was fitted to
  basis: measured
  ranks: 1024
  nodes: 256
  least_nodes: 2
  ops: [all_reduce, all_gather, alltoall]
  timings: |
    all_reduce ranks=8-1024 nodes=2-256 bytes=4-1GiB
    all_gather ranks=8 nodes=2 bytes=128-1GiB
    all_gather ranks=8-32 nodes=2-8 bytes=1KiB-1GiB
    all_gather ranks=8-1024 nodes=2-256 bytes=16KiB-1GiB
    alltoall ranks=8 nodes=2 bytes=2KiB-1GiB
    alltoall ranks=8-32 nodes=2-8 bytes=8KiB-1GiB
    alltoall ranks=8-1024 nodes=2-256 bytes=256KiB-1GiB
