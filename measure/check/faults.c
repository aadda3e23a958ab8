#include "measure/check/faults.h"

const fault known_faults[] = {
    {"sockets", "sockets in place of RDMA",
     "With NCCL_DEBUG=INFO, look for NET/Socket. Check that the job sees /dev/infiniband, loads "
     "its network plugin, and does not set NCCL_IB_DISABLE.",
     PLACE_NETWORK,
     .settings = {{"link", "tcp-100g", 0}, {"nics", "1", 0}, {"reduction", "off", 0}},
     .parameters = {{"link.rate", SEARCH_LOWER}, {"link.transport.step", SEARCH_HIGHER}},
     .hidden_on_host_rdma = true},
    {"nics", "only some NICs in use",
     "Check with ibstat that every port is active on every node, and that NCCL_IB_HCA and the "
     "container list them all.",
     PLACE_NETWORK, .parameters = {{"nics", SEARCH_LOWER_COUNTS}}},
    {"pcie", "a NIC on a narrow or slow PCIe link",
     "Compare LnkSta with LnkCap in `lspci -vv` for each NIC and GPU. ACS or an IOMMU that sends "
     "traffic through the CPU looks the same.",
     PLACE_NETWORK, .parameters = {{"via.rate", SEARCH_HALVINGS}}},
    {"gpudirect", "no GPUDirect RDMA",
     "With NCCL_DEBUG=INFO, look for GDRDMA on each channel. Check nvidia-peermem or DMA-BUF, "
     "NCCL_NET_GDR_LEVEL, ACS and the IOMMU.",
     PLACE_NETWORK, .settings = {{"gpudirect", "off", 0}}, .hidden_on_host_rdma = true},
    {"network", "a slow or congested network",
     "Check each port's rate and error counters, and time pairs of nodes with ib_write_bw.",
     PLACE_NETWORK, .parameters = {{"link.efficiency", SEARCH_LOWER}}},
    {"nvls", "NVLS off",
     "With NCCL_DEBUG=INFO, look for NVLS. Check NCCL_NVLS_ENABLE, NCCL_ALGO and the fabric "
     "manager.",
     PLACE_SYSTEM, .settings = {{"algorithms.nvls", "off", 0}, {"algorithms.nvls_tree", "off", 0}}},
    {"scale_up", "a slow scale-up link",
     "Check the links' state (nvidia-smi nvlink -s, or the vendor's like), peer access and "
     "NCCL_P2P_DISABLE, and time each pair of accelerators.",
     PLACE_SCALE_UP, .parameters = {{"link.efficiency", SEARCH_LOWER}}},
    {"latency", "latency alone, in the network",
     "Check CPU binding and frequency, other load on the hosts, and the distance between the "
     "nodes.",
     PLACE_NETWORK, .parameters = {{"link.latency", SEARCH_HIGHER}}},
    {"launch", "latency alone, in starting each call",
     "Check CPU binding and frequency, and whether one thread drives several accelerators.",
     PLACE_SYSTEM, .parameters = {{"library.launch", SEARCH_HIGHER}}},
    {0},
};
