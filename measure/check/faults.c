#include "measure/check/faults.h"

#include "measure/support/allocate.h"

#include <string.h>

static const char host_memory_title[] = "traffic through host memory, in place of peer access";
static const char host_memory_advice[] =
    "Unset NCCL_P2P_DISABLE, and check `nvidia-smi topo -p2p r`. On PCIe, try NCCL_P2P_LEVEL=SYS; "
    "on NVLink, check `nvidia-smi nvlink -s` and the fabric manager.";

const fault known_faults[] = {
    {"sockets", "sockets in place of RDMA",
     "Unset NCCL_IB_DISABLE and NCCL_NET. Check with ibv_devinfo, inside the job, that it sees "
     "/dev/infiniband, and that it loads its network plugin. NCCL_DEBUG=INFO names the network in "
     "use.",
     PLACE_NETWORK,
     .settings = {{"link", "tcp-100g", 0}, {"nics", "1", 0}, {"reduction", "off", 0}},
     .parameters = {{"link.rate", SEARCH_LOWER}, {"link.transport.step", SEARCH_HIGHER}},
     .hidden_on_host_rdma = true},
    {"nics", "only some NICs in use",
     "Unset NCCL_IB_HCA, or list every NIC. Check with ibstat, inside the job, that every port is "
     "active on every node. If the nodes have no more, state that with --set network.nics=N.",
     PLACE_NETWORK, .parameters = {{"nics", SEARCH_LOWER_COUNTS}}},
    {"pcie", "a NIC on a narrow or slow PCIe link, or behind ACS",
     "Compare LnkSta with LnkCap in `lspci -vv` for each NIC and GPU, and look for SrcValid+ in "
     "ACSCtl.",
     PLACE_NETWORK, .parameters = {{"via.rate", SEARCH_HALVINGS}}},
    {"gpudirect", "no GPUDirect RDMA",
     "With NCCL_DEBUG=INFO, look for GDRDMA on each channel. Check nvidia-peermem or DMA-BUF, "
     "NCCL_NET_GDR_LEVEL, ACS and the IOMMU.",
     PLACE_NETWORK, .settings = {{"gpudirect", "off", 0}}, .hidden_on_host_rdma = true},
    {"network", "a slow or congested network",
     "Check each port's rate and error counters, and time pairs of nodes with ib_write_bw. If the "
     "NICs are fewer or slower than assumed, add ibstat's output or --set network.link=NAME.",
     PLACE_NETWORK, .parameters = {{"link.efficiency", SEARCH_LOWER}}},
    {"acs", "ACS or an IOMMU, or a PCIe switch that limits GPUDirect",
     "Look for SrcValid+ in `sudo lspci -vvv | grep ACSCtl`, and boot with iommu=pt. Compare "
     "ib_write_bw with and without --use_cuda.",
     PLACE_NETWORK, .parameters = {{"via.efficiency", SEARCH_LOWER}}, .hidden_on_host_rdma = true},
    {"nvls", "NVLS off",
     "With NCCL_DEBUG=INFO, look for NVLS. Check NCCL_NVLS_ENABLE, NCCL_ALGO and the fabric "
     "manager.",
     PLACE_SYSTEM, .settings = {{"algorithms.nvls", "off", 0}, {"algorithms.nvls_tree", "off", 0}}},
    {"host_memory", host_memory_title, host_memory_advice, PLACE_PCIE,
     .settings = {{"peer_access", "off", 0}}},
    {"host_memory", host_memory_title, host_memory_advice, PLACE_DIRECT,
     .settings = {{"link", "pcie5", 0},
                  {"topology", "switch", 0},
                  {"links", "1", 0},
                  {"reduction", "off", 0}},
     .parameters = {{"link.efficiency", SEARCH_LOWER}}},
    {"scale_up", "a slow scale-up link",
     "Check the links' state (nvidia-smi nvlink -s, or the vendor's like), peer access and "
     "NCCL_P2P_DISABLE, and time each pair of accelerators.",
     PLACE_DIRECT, .parameters = {{"link.efficiency", SEARCH_LOWER}}},
    {"scale_up", "a slow scale-up link: narrow PCIe slots, or ACS or an IOMMU between the GPUs",
     "In `sudo lspci -vvv` under load, compare each GPU's LnkSta with LnkCap, and look for "
     "SrcValid+ in ACSCtl. Time each pair with p2pBandwidthLatencyTest, and try "
     "NCCL_P2P_DISABLE=1.",
     PLACE_PCIE, .parameters = {{"link.efficiency", SEARCH_LOWER}}},
    {"latency", "latency alone, in the network",
     "Check CPU binding and frequency, other load on the hosts, and the distance between the "
     "nodes.",
     PLACE_NETWORK, .parameters = {{"link.latency", SEARCH_HIGHER}}},
    {"launch", "latency alone, in starting each call",
     "Check CPU binding and frequency, and whether one thread drives several accelerators.",
     PLACE_SYSTEM, .parameters = {{"library.launch", SEARCH_HIGHER}}},
    {"collapse", "a collapse at large sizes",
     "Across nodes, look for congestion: check the ports' pause, ECN and retransmission counters, "
     "and try NCCL_IB_ADAPTIVE_ROUTING=0 or NCCL_IB_QPS_PER_CONNECTION=4. In one node, try "
     "NCCL_ALGO=Ring and NCCL_PROTO=Simple.",
     .place = PLACE_NONE},
    {"gpu", "a slow GPU",
     "Compare its LnkSta with LnkCap in `lspci -vv` under load, and its links in "
     "`nvidia-smi nvlink -s`. Reseat it, or leave it out with CUDA_VISIBLE_DEVICES.",
     .place = PLACE_NONE},
    {"port", "a port that is slow or down",
     "Check its rate with ibstat, its cable with mlxlink, and its slot with `lspci -vv`.",
     .place = PLACE_NONE},
    {"mnnvl", "the hosts do not use their NVLink domain (MNNVL)",
     "Unset NCCL_MNNVL_ENABLE, and check `nvidia-imex-ctl -N` and that the job sees "
     "/dev/nvidia-caps-imex-channels.",
     PLACE_DIRECT, .parameters = {{"link.efficiency", SEARCH_LOWER}}},
    {"channels", "too few channels", "Unset NCCL_MAX_NCHANNELS.", .place = PLACE_NONE},
};
const size_t known_fault_count = COUNT_OF(known_faults);

const fault *fault_named(const char *key)
{
    const fault *what = known_faults;
    while (strcmp(what->key, key) != 0)
        what++;
    return what;
}
