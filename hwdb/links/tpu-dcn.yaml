format: 1
title: The data-centre network between TPU slices, one chip's share
standing: assumed
source: no packet format and no measurement
note: Each TPU system sets its own rate.
role: network
rate: 50 Gb/s
efficiency: 0.9
latency: 30 us
switch_latency: 1 us
congestion_cost: 0.4
transport: {efficiency: 0.85, step: 50 us, message: 5 us}
