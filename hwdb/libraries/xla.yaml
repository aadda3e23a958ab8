format: 1
title: XLA on TPUs
standing: fitted
source: the runs listed in docs/accuracy.md
launch: {value: 4 us, standing: assumed, source: "as NCCL; no small size was timed"}
graph_launch: {value: 4 us, standing: assumed, source: "XLA always runs compiled programs"}
protocols:
  standing: assumed
  source: judged from published timings
  simple: on
algorithms:
  standing: assumed
  source: judged from published timings
  ring: on
  torus: on
  tree: off
  direct: off
  hierarchical: off
  halving_doubling: on-request
  exchange: on
  send: on
ring:
  efficiency: {value: 0.5, standing: assumed, source: "one ring cannot keep every axis busy"}
halving_doubling:
  efficiency: {value: 0.5, standing: assumed, source: "as the ring"}
torus:
  efficiency: {value: 0.621, prior: 0.8}
exchange:
  message: {value: 0.1 us, standing: assumed, source: "no measurement"}
  efficiency: {value: 0.8, standing: assumed, source: "no measurement"}
send:
  efficiency: {value: 0.95, standing: assumed, source: "judged from published timings"}
interval:
  standing: fitted
  source: errors on runs left out of the fit
  latency: 0.233
  transfer: 0.106
  network: 0.401
  low: 0.786
  network_low: 0.289
  reach: 3.65
  extrapolated: 1.26
  specification: 5.59
