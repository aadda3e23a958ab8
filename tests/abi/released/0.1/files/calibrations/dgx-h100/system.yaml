format: 1
extends: "dgx-h100"
title: dgx-h100, calibrated
note: |
  Fitted to 88 timings from:
  - measurements.csv, run synthetic
  Verdict against dgx-h100: healthy.
  Mean error on timings left out of the fit: 8.0% before, 2.3% after (4.4% without the correction).
  Measure next: sendrecv on 8 ranks over 1 node, from 1 KiB to 1 GiB.
standing: fitted
source: the timings in the note
library.ll.step: {value: 0.8281 us, prior: 0.51 us, source: these timings to within 5.5%}
library.ll.network_efficiency: {value: 0.1214, prior: 0.282, source: these timings to within 8.0%}
library.ll.max_rate: {value: 34.72 GB/s, prior: 159 GB/s, source: these timings to within 16.6%}
library.ll.network_ramp: {value: 0.1179, prior: 0.326, source: these timings to within 36.9%}
library.tree.step_scale: {value: 0.556, prior: 0.834, source: these timings to within 11.1%}
library.nvls_tree.network_step_scale: {value: 2.207, prior: 2.02, source: these timings to within 3.8%}
library.exchange.network_ramp_scale: {value: 0.7497, prior: 0.473, source: these timings to within 12.1%}
library.interval: {latency: 0.0627, transfer: 0.0157, network: 0.01, extrapolated: 15.8, source: errors on timings left out of the fit}
evidence: {basis: measured, ranks: 32, nodes: 4, least_nodes: 1, ops: [all_reduce, all_gather, alltoall], standing: derived}
library:
  source: the base; repeated so that a refit of it changes nothing here
  launch: 3.98 us
  link_efficiency: 0.966
  channel_rate: 25.1 GB/s
  nvls_heads: 8.23
  single_channel: {rate: 2.02 GB/s, step_scale: 0.828, transport_steps: 0.528}
  ll: {base: 1.42 us, host_efficiency: 0.503, ramp: 0.321, overlap: 0.451}
  ll128: {base: 16.3 us, step: 1.01 us, efficiency: 0.694, network_efficiency: 0.889, ramp: 0.341, network_ramp: 0.517, overlap: 0.343}
  simple: {base: 5.3 us, step: 1.83 us, transport_steps: 1.2, ramp: 0.506, network_ramp: 0.44, overlap: 0.24}
  ring: {copy_cost: 0.5}
  tree: {network_step_scale: 2.7, efficiency: 0.599, network_efficiency: 0.846, rate_scale: 0.538, network_ramp_scale: 0.807}
  nvls: {base: 12.6 us, efficiency: 0.832, ramp_scale: 2.23}
  nvls_tree: {base: 13.5 us, efficiency: 0.79, network_efficiency: 0.983, network_ramp_scale: 1.32}
  exchange: {base: 1.37 us, step_scale: 0.514, network_step_scale: 0.757, efficiency: 0.935, network_efficiency: 0.956, copy_cost: 0.251, message: 0.262 us, queued_message: 0.237 us, rate_scale: 0.778, ramp_scale: 1.37}
  send: {efficiency: 0.935, network_efficiency: 0.959}
  wide_send: {base: 737 us, efficiency: 0.926}
tiers:
  source: the base; repeated so that a refit of it changes nothing here
  network.link.transport: {efficiency: 0.979, step: 3.28 us, base: 1.71 us, flush: 2.94 us, posting: 0.29 us, message: 1.38 us, ramp: 2.09}
  network.via: {root_efficiency: 0.619}
  network.via.transport: {efficiency: 0.782, step: 0.679 us, flush: 1.37 us, ramp: 0.791}
library.correction: on
library.correction.curves: |
  all_reduce ranks=8 nodes=1 scale=1.077 from=1024 1.17 0.888 0.444 0.357 0.41 0.65 1.28 1.55 0.773 0.387 0.197 0.763 0.877 0.93 0.993 0.966 0.987 0.99 0.968 0.989 0.991 1
  all_reduce ranks=32 nodes=4 scale=0.9563 from=1024 0.912 1.17 1.08 1.08 2 1.71 1.17 1.1 1.19 1.12 1.55 2.14 1.3 0.991 0.991 0.997 0.987 0.973 1.01 0.992 1.01 0.985
  all_gather ranks=16 nodes=2 scale=0.9871 from=1024 0.974 0.563 0.959 1.05 1.1 2.23 1.85 2.93 2.98 1.93 1.02 1.64 1.1 1.07 1.03 0.989 0.992 1.01 1 1 0.992 0.972
  alltoall ranks=16 nodes=2 scale=0.989 from=1024 0.978 1.59 1.33 1.11 1.12 0.811 0.615 0.628 0.845 1.11 1.53 1.67 1.32 1.07 0.961 0.92 0.965 0.954 0.979 0.971 0.977 0.987
