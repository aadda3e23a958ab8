format: 1
title: AWS EFA v2 (p5), 100 Gb/s
extends: roce-400g
standing: published
source: stas00/ml-engineering:network/README.md
needs_proxy: {value: true, standing: published, source: "uccl-project/uccl:ep/README.md"}
port: {value: efa, standing: assumed, source: by definition}
note: No packet format is public, so its efficiency is assumed to be RoCE v2's.
rate: 100 Gb/s
header: {value: 82 B, standing: assumed, source: "as RoCE v2"}
largest_mtu: {value: 0 B, standing: assumed, source: "none is known"}
latency: {value: 15 us, standing: assumed, source: "unverified"}
switch_latency: {value: 0.6 us, standing: assumed, source: "as RoCE"}
congestion_cost: {value: 0.2, standing: assumed, source: "no measurement; SRD sprays packets over many paths"}
transport:
  standing: fitted
  source: the runs listed in docs/accuracy.md
  step: {value: 5.29 us, prior: 10 us}
  message: {value: 2 us, standing: assumed, source: "no measurement"}
