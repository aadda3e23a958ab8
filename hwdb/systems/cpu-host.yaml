format: 1
name: cpu-host
title: MPI on hosts without accelerators, 8 ranks each, 1 x 100G TCP
note: Hosts differ tenfold, so measure yours with `mpirun -n 2 calibrate run`.
standing: assumed
source: a start for `calibrate run`, not one product
accelerator: cpu-core
library: mpi
per_node: 8
tiers:
  memory: {topology: switch, link: shared-memory}
  network: {topology: fat-tree, link: tcp-100g, nics: 1}
evidence:
  standing: derived
  source: the timings that the database was fitted to
  basis: specification
