per_node: 4
library: {extends: mpi, launch: 7 us}
tiers:
  inner:
    topology: graph
    link: {rate: 100 GB/s two-way, latency: 1 us}
    via: pcie3
    matrix: [[0, 2, 0, 1], [2, 0, 1, 0], [0, 1, 0, 2], [1, 0, 2, 0]]
