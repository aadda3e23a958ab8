format: 1
title: What training software attains on any accelerator
note: It describes no chip. The other accelerators extend it, and so can yours.
training:
  standing: tuned
  source: the training runs listed in docs/accuracy.md
  memory_efficiency: {value: 0.837, prior: 0.8}
  host: {value: 97.1 us, prior: 80 us}
  overlap_cost: {value: 2.49, prior: 2}
  sharding_copies: {value: 4.32, prior: 4}
  speed_spread: {value: 0.00665, prior: 0.015}
  router_spread: {value: 1.97, prior: 1}
  permutation_copies: {value: 1.32, prior: 2}
  expert_launches: {value: 0.333, prior: 0.5}
  alltoall_launches: {value: 0.221, prior: 0.2}
  graph_launches: {value: 0.272, prior: 0.25}
  ep_overlap_share: {value: 0.368, prior: 0.6}
