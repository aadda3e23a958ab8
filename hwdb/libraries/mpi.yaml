format: 1
title: MPI on host memory, as a start for `calibrate run`
note: LL stands for the eager protocol, and Simple for the rendezvous.
standing: assumed
source: round figures for a modest CPU; libraries and hosts differ severalfold
kind: {value: mpi, standing: assumed, source: by definition}
pays_transport: false # those costs are NCCL's
launch: 0.2 us
graph_launch: 0.2 us
protocols: {ll: on, simple: on}
algorithms: {ring: on, tree: on, halving_doubling: on, exchange: on, send: on}
ll: {step: 0.5 us, max_rate: 1 GB/s, network_efficiency: 0.5}
simple: {step: 3 us, max_rate: 4 GB/s, network_efficiency: 0.9}
ring: {base: 0.2 us, copy_cost: 0.5}
tree: {base: 0.2 us, rate_scale: 0.5}
halving_doubling: {base: 0.2 us, rate_scale: 0.7}
exchange: {base: 0.2 us, message: 0.2 us, copy_cost: 0.5}
send: {base: 0.1 us}
interval: {latency: 0.4, transfer: 0.4, network: 0.4, extrapolated: 1.5, specification: 2.5}
