format: 1
extends: "gb200-nvl72"
title: gb200-nvl72, calibrated
note: |
  Fitted to 44 timings from:
  - measurements.csv, run synthetic
  Verdict against gb200-nvl72: healthy.
  Mean error on timings left out of the fit: 9.8% before, 2.5% after (5.6% without the correction).
  Measure next: all_reduce on 8 ranks over 2 nodes, from 1 KiB to 1 GiB.
standing: fitted
source: the timings in the note
library.launch: {value: 8.09 us, prior: 7.18 us, source: these timings to within 4.2%}
library.ll.max_rate: {value: 81.03 GB/s, prior: 264 GB/s, source: these timings to within 9.9%}
library.simple.base: {value: 20.33 us, prior: 5.3 us, source: these timings to within 8.2%}
library.simple.overlap: {value: 0.5508, prior: 0.24, source: these timings to within 12.9%}
library.nvls.base: {value: 21.98 us, prior: 30.2 us, source: these timings to within 8.2%}
library.exchange.ramp_scale: {value: 1, prior: 1.37, source: these timings to within 14.4%}
library.interval: {latency: 0.0414, transfer: 0.0104, network: 0.519, extrapolated: 2.45, source: errors on timings left out of the fit}
evidence: {basis: measured, ranks: 64, nodes: 16, least_nodes: 2, ops: [all_reduce, alltoall], standing: derived}
library:
  source: the base; repeated so that a refit of it changes nothing here
  link_efficiency: 0.921
  channel_rate: 25.1 GB/s
  nvls_heads: 8.23
  single_channel: {rate: 2.02 GB/s, step_scale: 0.828, transport_steps: 0.528}
  ll: {base: 1.42 us, step: 0.981 us, host_efficiency: 0.503, network_efficiency: 0.282, ramp: 0.321, network_ramp: 0.326, overlap: 0.451}
  ll128: {base: 16.3 us, step: 1.01 us, efficiency: 0.694, network_efficiency: 0.889, ramp: 0.341, network_ramp: 0.517, overlap: 0.343}
  simple: {step: 4.99 us, transport_steps: 1.2, ramp: 0.479, network_ramp: 0.44}
  ring: {copy_cost: 0.5}
  tree: {step_scale: 0.834, network_step_scale: 2.7, efficiency: 0.599, network_efficiency: 0.846, rate_scale: 0.538, network_ramp_scale: 0.807}
  nvls: {efficiency: 0.743, ramp_scale: 4.2}
  nvls_tree: {base: 13.5 us, network_step_scale: 2.02, efficiency: 0.79, network_efficiency: 0.983, network_ramp_scale: 1.32}
  exchange: {base: 1.37 us, step_scale: 0.514, network_step_scale: 0.757, efficiency: 0.935, network_efficiency: 0.956, copy_cost: 0.779, message: 0.262 us, queued_message: 0.237 us, rate_scale: 0.778, network_ramp_scale: 0.473}
  send: {efficiency: 0.935, network_efficiency: 0.959}
  wide_send: {base: 737 us, efficiency: 0.926}
tiers:
  source: the base; repeated so that a refit of it changes nothing here
  network.link.transport: {efficiency: 0.979, step: 3.28 us, base: 1.71 us, flush: 2.94 us, posting: 0.29 us, message: 1.38 us, ramp: 2.09}
  network.via: {root_efficiency: 0.619}
  network.via.transport: {efficiency: 0.782, step: 0.679 us, flush: 1.37 us, ramp: 0.791}
library.correction: on
library.correction.curves: |
  all_reduce ranks=64 nodes=16 scale=0.9824 from=1024 0.948 0.474 0.237 2.52 1.26 0.843 2.09 5.78 10.7 8.24 4.12 2.06 1.03 0.839 0.995 1.01 0.993 0.98 0.996 1.01 0.991 1.01
  alltoall ranks=32 nodes=8 scale=1.008 from=1024 1.02 1.24 1.6 0.799 1.52 0.76 0.774 0.668 0.598 0.784 1.06 1.11 1.48 0.738 0.762 1.03 1.01 0.992 0.996 1 1.01 1.01
