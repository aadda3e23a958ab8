/* Machines of round numbers with no software costs, whose times can be worked out on paper. */
#ifndef TESTS_LIBRARY_MACHINES_H
#define TESTS_LIBRARY_MACHINES_H

/* One hop and one link of a scale-up tier, and of a network. */
#define HOP_S            1e-6
#define LINK_BYTES_PER_S 100e9
#define NIC_HOP_S        5e-6
#define NIC_BYTES_PER_S  10e9

#define MACHINE(per_node, tiers) "library.extends: ideal\nper_node: " #per_node "\ntiers:\n" tiers
#define SCALE_UP(name, keys)     "  " name ": {link: {rate: 100 GB/s, latency: 1 us}, " keys "}\n"
#define NETWORK(keys)                                                                              \
    "  network: {topology: fat-tree, link: {rate: 10 GB/s, latency: 5 us}, " keys "}\n"

#define SWITCH_TIER SCALE_UP("inner", "topology: switch, reduction: true")
#define SWITCH_OF_8 MACHINE(8, SWITCH_TIER)
#define MESH_OF_8   MACHINE(8, SCALE_UP("inner", "topology: mesh, links: 7"))
#define CLUSTER     MACHINE(8, SWITCH_TIER NETWORK("nics: 8, reduction: true"))
#define FLAT(keys)  MACHINE(1, NETWORK(keys))
#define TORUS(keys) MACHINE(4, SCALE_UP("inner", "topology: torus, " keys) NETWORK("nics: 4"))
#define TORUS_2D    TORUS("shape: 16x16")
#define TORUS_3D    TORUS("shape: 16x16x16, cube: 4, twist: true")

#endif
