# Every part is defined here, so nothing depends on the stock database. The figures are made up.
format: 1
name: whole
per_node: 4
accelerator:
  name: chip
  bf16: 500 TFLOP/s
  fp16: 500 TFLOP/s
  fp8: 1000 TFLOP/s
  memory: 80 GiB
  memory_rate: 2 TB/s
  training: {matmul_efficiency: 0.7, fp8_efficiency: 0.6, attention_efficiency: 0.5,
             memory_efficiency: 0.8, wave: 1048576, kernel: 3 us, host: 50 us, overlap_cost: 2,
             sharding_copies: 6, speed_spread: 0.02, usable_memory: 0.9, error: 0.1, expert_error: 0.2}
library:
  name: collectives
  launch: 4 us
  graph_launch: 2 us
  link_efficiency: 90%
  channels: 16
  channel_rate: 20 GB/s
  protocols: {ll: on, simple: on}
  algorithms: {ring: on, tree: on, exchange: on, send: on}
  ll: {data_share: 4/8, base: 1 us, step: 0.5 us, max_rate: 50 GB/s, overlap: 0.4}
  simple: {base: 5 us, step: 2 us, flushes: true, ramp: 0.4, network_ramp: 0.5, overlap: 0.2}
  ring: {copy_cost: 0.5}
  tree: {network_step_scale: 2, efficiency: 0.7}
  exchange: {message: 0.3 us}
  interval: {latency: 0.3, transfer: 0.1, network: 0.4, extrapolated: 1.5, specification: 2.5}
evidence: {basis: measured, ranks: 16, nodes: 4, ops: [all_reduce]}
tiers:
  inner:
    topology: switch
    links: 8
    link: {name: short, rate: 25 GB/s, max_payload: 256 B, header: 16 B, flit: 16 B, latency: 0.4 us}
  network:
    topology: fat-tree
    nics: 2
    rack: 4
    oversubscription: 2:1
    via: {name: slot, lanes: 16, signalling: 32 GT/s, encoding: 128/130}
    link:
      name: long
      rate: 200 Gb/s
      mtu: 4 KiB
      header: 60 B
      latency: 1 us
      switch_latency: 200 ns
      transport: {efficiency: 0.95, step: 1.5 us, base: 2 us, flush: 3 us, posting: 0.5 us, message: 1 us}
