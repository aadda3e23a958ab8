format: 1
title: TCP sockets on 100G Ethernet
standing: assumed
source: no measurement of a healthy cluster
needs_proxy: {value: true, standing: assumed, source: "no kernel is known to drive it"}
role: network
rate: 100 Gb/s
max_payload: {value: 8948 B, standing: derived, source: "an MTU of 9000, less IPv4 20 and TCP with timestamps 32"}
header: {value: 90 B, standing: derived, source: "Ethernet on the wire 38, IPv4 20 and TCP 32"}
latency: 20 us
switch_latency: 0.6 us
congestion_cost: 0.4
transport: {efficiency: 0.6, step: 15 us, message: 5 us}
