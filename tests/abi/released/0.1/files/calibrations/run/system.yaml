format: 1
extends: "./base.yaml"
title: dgx-h100-as-found, calibrated
note: |
  Fitted to 171 timings from:
  - run/measurements.csv, run node1 2026-12-27T12:01:36Z
  Verdict against dgx-h100-as-found: too little data to say. It takes three timings, and sizes at which bandwidth matters; sweep up to 1 GiB or more.
  Mean error on timings left out of the fit: 23.4% before, 0.0% after.
  Measure next: all_reduce on 32 ranks over 4 nodes, from 1 KiB to 1 GiB.
standing: fitted
source: the timings in the note
library.launch: {value: 6 us, prior: 3.98 us, source: these timings to within 0.1%}
library.interval: {latency: 0.01, transfer: 0.154, network: 0.519, extrapolated: 2.05, source: errors on timings left out of the fit}
evidence: {basis: measured, ranks: 8, nodes: 1, least_nodes: 1, ops: [all_reduce, all_gather, reduce_scatter, alltoall, broadcast, reduce, gather, scatter, sendrecv], standing: derived}
library:
  source: the base; repeated so that a refit of it changes nothing here
  link_efficiency: 0.966
  channel_rate: 25.1 GB/s
  nvls_heads: 8.23
  single_channel: {rate: 2.02 GB/s, step_scale: 0.828, transport_steps: 0.528}
  ll: {base: 1.42 us, step: 0.51 us, host_efficiency: 0.503, network_efficiency: 0.282, max_rate: 159 GB/s, ramp: 0.321, network_ramp: 0.326, overlap: 0.451}
  ll128: {base: 16.3 us, step: 1.01 us, efficiency: 0.694, network_efficiency: 0.889, ramp: 0.341, network_ramp: 0.517, overlap: 0.343}
  simple: {base: 5.3 us, step: 1.83 us, transport_steps: 1.2, ramp: 0.506, network_ramp: 0.44, overlap: 0.24}
  ring: {copy_cost: 0.5}
  tree: {step_scale: 0.834, network_step_scale: 2.7, efficiency: 0.599, network_efficiency: 0.846, rate_scale: 0.538, network_ramp_scale: 0.807}
  nvls: {base: 12.6 us, efficiency: 0.832, ramp_scale: 2.23}
  nvls_tree: {base: 13.5 us, network_step_scale: 2.02, efficiency: 0.79, network_efficiency: 0.983, network_ramp_scale: 1.32}
  exchange: {base: 1.37 us, step_scale: 0.514, network_step_scale: 0.757, efficiency: 0.935, network_efficiency: 0.956, copy_cost: 0.251, message: 0.262 us, queued_message: 0.237 us, rate_scale: 0.778, ramp_scale: 1.37, network_ramp_scale: 0.473}
  send: {efficiency: 0.935, network_efficiency: 0.959}
  wide_send: {base: 737 us, efficiency: 0.926}
tiers:
  source: the base; repeated so that a refit of it changes nothing here
  network.link.transport: {efficiency: 0.979, step: 3.28 us, base: 1.71 us, flush: 2.94 us, posting: 0.29 us, message: 1.38 us, ramp: 2.09}
  network.via: {root_efficiency: 0.619}
  network.via.transport: {efficiency: 0.782, step: 0.679 us, flush: 1.37 us, ramp: 0.791}
library.correction: off
