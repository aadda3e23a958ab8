# Describing an accelerator from nothing. Sophgo publishes no figures for the SG2262, so EVERY
# NUMBER HERE IS MADE UP, the wiring included. Put your own in their place before using it.
format: 1
title: Sophgo SG2262, with illustrative values
note: A rank is a die.
standing: assumed
source: illustrative; not a specification or a measurement
per_node: 16
accelerator:
  name: sg2262-die
  bf16: 100 TFLOP/s
  memory: 64 GiB
  memory_rate: 1 TB/s
library:
  extends: ideal # no software costs, so give those that you know
  name: illustrative
  launch: 10 us
  graph_launch: 5 us
  link_efficiency: 80%
  simple: {step: 2 us}
  algorithms: [ring, hierarchical]
  interval: {latency: 100%, transfer: 50%}
tiers:
  d2d: # the two dies of a package
    topology: mesh
    size: 2
    link: {name: d2d, rate: 500 GB/s, latency: 100 ns}
  c2c: # chip to chip, over PAXI
    topology: switch
    size: 32
    links: 4
    link: {name: paxi, rate: 200 Gb/s, max_payload: 1 KiB, header: 50 B, latency: 1 us}
  network:
    topology: fat-tree
    link: roce-200g
    nics: 8
    via: pcie5
