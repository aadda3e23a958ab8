format: 1
title: XLA on TPUs
standing: fitted
source: the runs listed in docs/accuracy.md
launch: {value: 4 us, prior: 4 us}
graph_launch: {value: 4 us, standing: assumed, source: "XLA always runs compiled programs"}
message: {value: 0.1 us, standing: assumed, source: "no measurement"}
interval:
  latency: {value: 0.25, standing: fitted, source: errors on runs left out of the fit}
  transfer: {value: 0.1, standing: fitted, source: errors on runs left out of the fit}
  extrapolated: {value: 1.5, standing: assumed, source: "judgement"}
  specification: {value: 2.5, standing: assumed, source: "judgement"}
simple:
  use: on
ring:
  use: on
  efficiency: {value: 0.5, standing: assumed, source: "one ring cannot keep every axis busy"}
torus:
  use: on
  efficiency: {value: 0.8, prior: 0.8}
halving_doubling:
  use: on-request
exchange:
  use: on
  efficiency: {value: 0.8, standing: assumed, source: "no measurement"}
send:
  use: on
  efficiency: {value: 0.95, prior: 0.95}
