format: 1
title: What training software attains on any accelerator
note: It describes no chip. The other accelerators extend it, and so can yours.
training:
  standing: tuned
  source: the training runs listed in docs/accuracy.md
  memory_efficiency: {value: 0.8, prior: 0.8}
  host: {value: 94 us, prior: 80 us}
  overlap_cost: {value: 2.8, prior: 2}
  sharding_copies: {value: 4, prior: 4}
  speed_spread: {value: 0.011, prior: 0.015}
  router_spread: {value: 1.8, prior: 1}
  permutation_copies: {value: 3, prior: 2}
  expert_launches: {value: 0.5, prior: 0.5}
  alltoall_launches: {value: 0.2, prior: 0.2}
  graph_launches: {value: 0.3, prior: 0.25}
  ep_overlap_share: {value: 0.6, prior: 0.6}
