format: 1
extends: "pcie-gen4"
title: pcie-gen4, calibrated
note: |
  Fitted to 44 timings from:
  - measurements.csv, run synthetic
  Verdict against pcie-gen4: healthy.
  Mean error on timings left out of the fit: 6.3% before, 2.3% after (5.0% without the correction).
  Measure next: all_reduce on 32 ranks over 4 nodes, from 1 KiB to 1 GiB.
standing: fitted
source: the timings in the note
library.launch: {value: 8.315 us, prior: 7.87 us, source: these timings to within 1.5%}
library.ll.host_efficiency: {value: 0.3822, prior: 0.503, source: these timings to within 2.2%}
library.simple.step: {value: 7.318 us, prior: 5.77 us, source: these timings to within 5.2%}
library.simple.overlap: {value: 0.3408, prior: 0.24, source: these timings to within 14.3%}
library.send.efficiency: {value: 0.8835, prior: 0.935, source: these timings to within 1.6%}
library.interval: {latency: 0.0294, transfer: 0.0294, network: 0.519, extrapolated: 2.42, source: errors on timings left out of the fit}
evidence: {basis: measured, ranks: 4, nodes: 1, least_nodes: 1, ops: [all_reduce, sendrecv], standing: derived}
library:
  source: the base; repeated so that a refit of it changes nothing here
  link_efficiency: 0.952
  channel_rate: 25.1 GB/s
  nvls_heads: 8.23
  single_channel: {rate: 2.02 GB/s, step_scale: 0.828, transport_steps: 0.528}
  ll: {base: 1.42 us, step: 0.611 us, network_efficiency: 0.282, max_rate: 85.8 GB/s, ramp: 0.321, network_ramp: 0.326, overlap: 0.451}
  ll128: {base: 16.3 us, step: 1.01 us, efficiency: 0.694, network_efficiency: 0.889, ramp: 0.341, network_ramp: 0.517, overlap: 0.343}
  simple: {base: 5.3 us, transport_steps: 1.2, ramp: 1.09, network_ramp: 0.44}
  ring: {copy_cost: 0.5}
  tree: {step_scale: 0.834, network_step_scale: 2.7, efficiency: 0.718, network_efficiency: 0.846, rate_scale: 0.538, network_ramp_scale: 0.807}
  nvls: {base: 15.3 us, ramp_scale: 2.68}
  nvls_tree: {base: 13.5 us, network_step_scale: 2.02, efficiency: 0.79, network_efficiency: 0.983, network_ramp_scale: 1.32}
  exchange: {base: 1.37 us, step_scale: 0.514, network_step_scale: 0.757, efficiency: 0.935, network_efficiency: 0.956, copy_cost: 0.238, message: 0.262 us, queued_message: 0.237 us, rate_scale: 0.778, ramp_scale: 1.37, network_ramp_scale: 0.473}
  send: {network_efficiency: 0.959}
  wide_send: {base: 737 us, efficiency: 0.926}
tiers:
  source: the base; repeated so that a refit of it changes nothing here
  root.link: {root_efficiency: 0.619}
  root.link.transport: {efficiency: 0.782, step: 0.679 us, flush: 1.37 us, ramp: 0.791}
  sockets.link: {root_efficiency: 0.619}
  sockets.link.transport: {efficiency: 0.782, step: 0.679 us, flush: 1.37 us, ramp: 0.791}
  network.link.transport: {efficiency: 0.979, step: 3.28 us, base: 1.71 us, flush: 2.94 us, posting: 0.29 us, message: 1.38 us, ramp: 2.09}
  network.via: {root_efficiency: 0.619}
  network.via.transport: {efficiency: 0.782, step: 0.679 us, flush: 1.37 us, ramp: 0.791}
library.correction: on
library.correction.curves: |
  all_reduce ranks=4 nodes=1 scale=0.9947 from=1024 0.983 0.952 1 0.91 1.11 1.19 1.16 1 1.09 0.953 1.01 1 0.98 0.988 0.992 0.994 0.989 1.02 1 0.993 1 0.993
  sendrecv ranks=2 nodes=1 scale=1.015 from=1024 1.03 1.06 1.07 0.843 0.806 0.722 0.758 0.925 1.06 0.976 1 1 0.999 1.18 1.42 1.42 1.2 1.06 1.02 1.01 0.997 1.01
