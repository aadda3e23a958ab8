format: 1
extends: "tpu-v5p"
title: tpu-v5p, calibrated
note: |
  Fitted to 22 timings from:
  - measurements.csv, run synthetic
  Verdict against tpu-v5p: healthy.
  Mean error on timings left out of the fit: 4.5% before, 1.9% after (4.3% without the correction).
  Measure next: sendrecv on 8 ranks over 2 nodes, from 1 KiB to 1 GiB.
standing: fitted
source: the timings in the note
library.launch: {value: 4.442 us, prior: 4.11 us, source: these timings to within 2.9%}
library.interval: {latency: 0.0418, transfer: 0.0105, network: 0.519, extrapolated: 2.45, source: errors on timings left out of the fit}
evidence: {basis: measured, ranks: 64, nodes: 1, least_nodes: 1, ops: [all_gather], standing: derived}
library:
  source: the base; repeated so that a refit of it changes nothing here
  torus: {efficiency: 0.621}
  send: {efficiency: 0.944}
library.correction: on
library.correction.curves: |
  all_gather ranks=64 nodes=1 scale=0.9747 from=1024 0.949 12 5.99 2.99 1.5 0.748 2.56 4.69 4.81 3.52 1.95 1.15 1.01 1.01 0.983 0.995 0.993 0.995 1.01 1 1.01 1.01
