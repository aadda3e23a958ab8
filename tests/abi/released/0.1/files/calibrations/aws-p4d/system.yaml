format: 1
extends: "aws-p4d"
title: aws-p4d, calibrated
note: |
  Fitted to 44 timings from:
  - measurements.csv, run synthetic
  Verdict against aws-p4d: healthy.
  Mean error on timings left out of the fit: 9.5% before, 2.8% after (4.4% without the correction).
  Measure next: all_reduce on 8 ranks over 1 node, from 1 KiB to 1 GiB.
standing: fitted
source: the timings in the note
library.ll.network_ramp: {value: 0.1756, prior: 0.326, source: these timings to within 6.1%}
library.ll128.network_efficiency: {value: 0.8283, prior: 0.889, source: these timings to within 2.8%}
library.simple.transport_steps: {value: 1.053, prior: 1.2, source: these timings to within 4.2%}
library.tree.network_step_scale: {value: 2.513, prior: 2.7, source: these timings to within 2.5%}
library.tree.network_ramp_scale: {value: 1.677, prior: 0.807, source: these timings to within 6.6%}
tiers.network.link.transport.step: {value: 50.94 us, prior: 39.5 us, source: these timings to within 2.4%}
library.interval: {latency: 0.0576, transfer: 0.0102, network: 0.0288, extrapolated: 14.5, source: errors on timings left out of the fit}
evidence: {basis: measured, ranks: 128, nodes: 16, least_nodes: 2, ops: [all_reduce, broadcast], standing: derived}
library:
  source: the base; repeated so that a refit of it changes nothing here
  launch: 7.87 us
  link_efficiency: 0.952
  channel_rate: 25.1 GB/s
  nvls_heads: 8.23
  single_channel: {rate: 2.02 GB/s, step_scale: 0.828, transport_steps: 0.528}
  ll: {base: 1.42 us, step: 0.611 us, host_efficiency: 0.503, network_efficiency: 0.282, max_rate: 85.8 GB/s, ramp: 0.321, overlap: 0.451}
  ll128: {base: 16.3 us, step: 1.01 us, efficiency: 0.694, ramp: 0.341, network_ramp: 0.517, overlap: 0.343}
  simple: {base: 5.3 us, step: 5.77 us, ramp: 1.09, network_ramp: 0.44, overlap: 0.24}
  ring: {copy_cost: 0.5}
  tree: {step_scale: 0.834, efficiency: 0.718, network_efficiency: 0.846, rate_scale: 0.538}
  nvls: {base: 15.3 us, ramp_scale: 2.68}
  nvls_tree: {base: 13.5 us, network_step_scale: 2.02, efficiency: 0.79, network_efficiency: 0.983, network_ramp_scale: 1.32}
  exchange: {base: 1.37 us, step_scale: 0.514, network_step_scale: 0.757, efficiency: 0.935, network_efficiency: 0.956, copy_cost: 0.238, message: 0.262 us, queued_message: 0.237 us, rate_scale: 0.778, ramp_scale: 1.37, network_ramp_scale: 0.473}
  send: {efficiency: 0.935, network_efficiency: 0.959}
  wide_send: {base: 737 us, efficiency: 0.926}
tiers:
  source: the base; repeated so that a refit of it changes nothing here
  network.link.transport: {efficiency: 0.987, base: 1.71 us, flush: 2.94 us, posting: 0.29 us, ramp: 2.09}
  network.via: {root_efficiency: 0.619}
  network.via.transport: {efficiency: 0.439, step: 0.679 us, flush: 1.37 us, ramp: 0.791}
library.correction: on
library.correction.curves: |
  all_reduce ranks=128 nodes=16 scale=0.9857 from=1024 0.972 2.88 1.72 0.862 1.67 1.24 1.21 1.17 1.15 0.932 1.01 1.1 0.61 1.04 1.17 1.04 1.01 1.01 1 0.989 1.02 0.994
  broadcast ranks=16 nodes=2 scale=0.9878 from=1024 0.976 0.819 0.711 0.874 1.05 1.04 1.13 2.62 2.72 2.93 1.79 1.03 0.805 0.965 0.994 1.01 1.01 0.995 0.992 0.984 0.998 1.01
