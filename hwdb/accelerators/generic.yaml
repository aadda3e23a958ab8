format: 1
title: What training software attains on any accelerator
note: It describes no chip. The other accelerators extend it, and so can yours.
training:
  standing: tuned
  source: the training runs listed in docs/accuracy.md
  memory_efficiency: {value: 0.836, prior: 0.8}
  host: {value: 97.7 us, prior: 80 us}
  overlap_cost: {value: 2.66, prior: 2}
  sharding_copies: {value: 3.64, prior: 4}
  speed_spread: {value: 0.00654, prior: 0.015}
  router_spread: {value: 0.542, prior: 0.25}
  permutation_copies: {value: 1.28, prior: 2}
  expert_launches: {value: 0.325, prior: 0.5}
  alltoall_launches: {value: 0.221, prior: 0.2}
  graph_launches: {value: 0.274, prior: 0.25}
  ep_overlap_share: {value: 0.359, prior: 0.6}
