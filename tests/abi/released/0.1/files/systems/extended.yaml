# The ways of changing a preset: dotted keys, other spellings, swapped parts and switches.
extends: DGX_H100
Title: A preset with other NICs
per-node: 8
algorithms: ^nvls,nvls_tree
protocols: {ll128: off}
accelerator: {extends: h100-sxm, memory: 94 GB}
nvlink.links: {value: 12, standing: assumed, source: a guess, prior: 18}
tiers:
  network:
    link: {extends: roce-200g, mtu: 1024 B, transport.step: 2.5 µs}
    via: {extends: pcie4, lanes: 8}
    nics: 4
    bond: 2
    gpudirect: no
    routing: static
    pod: 64
    rack: 8
    pod_oversubscription: 3
    background_load: 10%
