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
  source: the runs listed in docs/accuracy.md
  basis: measured
  ranks: 1024
  nodes: 256
  ops: [all_reduce, all_gather, alltoall]
