format: 1
title: What training software attains on any accelerator
# It describes no chip. The other accelerators extend it, and so can yours. A note would be inherited.
training:
  standing: tuned
  source: the training runs listed in docs/accuracy.md
  memory_efficiency: {value: 0.824, prior: 0.8}
  host: {value: 93.5 us, prior: 80 us}
  overlap_cost: {value: 2.74, prior: 2}
  sharding_copies: {value: 3.56, prior: 4}
  speed_spread: {value: 0.00689, prior: 0.015}
  router_spread: {value: 0.555, prior: 0.25}
  permutation_copies: {value: 1.28, prior: 2}
  expert_launches: {value: 0.5, prior: 0.5}
  graph_launches: {value: 0.478, prior: 0.25}
  ep_overlap_share: {value: 0.648, prior: 0.6}
  # Between domains, DeepEP-style kernels keep SMs busy forwarding tokens, which slows the compute beside them.
  forwarding_scale: {value: 0.5, standing: assumed, source: "overlap then gains about half as much"}
