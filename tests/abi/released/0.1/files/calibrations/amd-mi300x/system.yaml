format: 1
extends: "amd-mi300x"
title: amd-mi300x, calibrated
note: |
  Fitted to 44 timings from:
  - measurements.csv, run synthetic
  Verdict against amd-mi300x: healthy.
  Mean error on timings left out of the fit: 8.3% before, 2.9% after (4.8% without the correction).
  Measure next: all_reduce on 32 ranks over 4 nodes, from 1 KiB to 1 GiB.
standing: fitted
source: the timings in the note
library.launch: {value: 4.4 us, prior: 4 us, source: these timings to within 2.0%}
library.single_channel.rate: {value: 5.751 GB/s, prior: 2.02 GB/s, source: these timings to within 8.0%}
library.ll.base: {value: 3.143 us, prior: 1.42 us, source: these timings to within 4.3%}
library.ll.max_rate: {value: 132 GB/s, prior: 160 GB/s, source: these timings to within 2.5%}
library.ll.overlap: {value: 0.6568, prior: 0.451, source: these timings to within 4.8%}
library.simple.base: {value: 7.29 us, prior: 5.3 us, source: these timings to within 7.3%}
library.simple.step: {value: 1.809 us, prior: 2.39 us, source: these timings to within 6.7%}
library.direct.message: {value: 0.2706 us, prior: 0.402 us, source: these timings to within 3.7%}
library.direct.rate_scale: {value: 0.07436, prior: 0.736, source: these timings to within 2.8%}
library.interval: {latency: 0.0875, transfer: 0.0109, network: 0.519, extrapolated: 2.27, source: errors on timings left out of the fit}
evidence: {basis: measured, ranks: 8, nodes: 1, least_nodes: 1, ops: [all_reduce, reduce_scatter], standing: derived}
library:
  source: the base; repeated so that a refit of it changes nothing here
  link_efficiency: 0.954
  channel_rate: 25.1 GB/s
  nvls_heads: 8.23
  single_channel: {step_scale: 0.828, transport_steps: 0.528}
  ll: {step: 0.549 us, host_efficiency: 0.503, network_efficiency: 0.282, ramp: 0.321, network_ramp: 0.326}
  ll128: {base: 16.3 us, step: 1.01 us, efficiency: 0.694, network_efficiency: 0.889, ramp: 0.341, network_ramp: 0.517, overlap: 0.343}
  simple: {transport_steps: 1.2, ramp: 0.238, network_ramp: 0.44, overlap: 0.24}
  tree: {step_scale: 0.834, network_step_scale: 2.7, efficiency: 0.77, network_efficiency: 0.846, rate_scale: 0.538, network_ramp_scale: 0.807}
  nvls: {base: 15.3 us, ramp_scale: 2.68}
  nvls_tree: {base: 13.5 us, network_step_scale: 2.02, efficiency: 0.79, network_efficiency: 0.983, network_ramp_scale: 1.32}
  exchange: {base: 1.37 us, step_scale: 0.514, network_step_scale: 0.757, efficiency: 0.935, network_efficiency: 0.956, copy_cost: 0.394, message: 0.262 us, queued_message: 0.237 us, rate_scale: 0.778, ramp_scale: 1.37, network_ramp_scale: 0.473}
  send: {efficiency: 0.935, network_efficiency: 0.959}
  wide_send: {base: 737 us, efficiency: 0.926}
tiers:
  source: the base; repeated so that a refit of it changes nothing here
  network.link.transport: {efficiency: 0.987, step: 2.82 us, base: 1.71 us, flush: 2.94 us, posting: 0.29 us, message: 1.38 us, ramp: 2.09}
  network.via: {root_efficiency: 0.619}
  network.via.transport: {efficiency: 0.782, step: 0.679 us, flush: 1.37 us, ramp: 0.791}
library.correction: on
library.correction.curves: |
  all_reduce ranks=8 nodes=1 scale=0.9989 from=1024 0.978 2.15 1.08 0.819 0.873 1.42 1.01 0.794 0.397 0.198 1.24 1 0.829 1.06 1.05 0.998 1.01 0.996 1.01 0.988 1 1
  reduce_scatter ranks=4 nodes=1 scale=0.9553 from=1024 0.619 2.21 2.22 1.37 1.1 2.77 5.05 2.53 1.26 1.08 1.03 1.15 1.01 0.998 0.99 1 1.02 1.01 0.992 0.999 0.985 0.988
