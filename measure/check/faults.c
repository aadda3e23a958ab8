#include "measure/check/faults.h"

#include "measure/support/allocate.h"
#include "measure/support/units.h"
#include "measure/topology/preset.h"

#include <math.h>
#include <string.h>

enum {
    HALVINGS = 4,
    STEPS_PER_OCTAVE = 6, /* of the grid search; an octave is a factor of 2 */
    OCTAVES = 10
};

/* A continuous parameter can fit by luck, so each one multiplies a fault's score by this. */
static const double CONTINUOUS_PENALTY = 1.15;

/* The model is seldom nearer than this to a healthy cluster, so a smaller residual earns little. */
static const double MODEL_RESIDUAL = 0.1;

/* A small loss is likelier than a large one, so a continuous parameter adds this share to a fault's
 * score for each factor of e by which it moves. */
static const double PENALTY_PER_LOG_MOVE = 0.1;

/* The network is at least this much slower than an NVLink domain that spans hosts. */
static const double MIN_SLOWDOWN_OF_HOSTS_APART = 1.8;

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
     "Check the links' state (`nvidia-smi nvlink -s`, or the vendor's tool), peer access and "
     "NCCL_P2P_DISABLE, and time each pair of accelerators.",
     PLACE_DIRECT, .parameters = {{"link.efficiency", SEARCH_LOWER}}},
    {"scale_up", "a slow scale-up link: narrow PCIe slots, or ACS or an IOMMU between the GPUs",
     "In `sudo lspci -vvv` under load, compare each GPU's LnkSta with LnkCap, and look for "
     "SrcValid+ in ACSCtl. Time each pair with p2pBandwidthLatencyTest, and try "
     "NCCL_P2P_DISABLE=1.",
     PLACE_PCIE, .parameters = {{"link.efficiency", SEARCH_LOWER}}},
    {"latency", "high latency in the network",
     "Check CPU binding and frequency, other load on the hosts, and the distance between the "
     "nodes.",
     PLACE_NETWORK, .parameters = {{"link.latency", SEARCH_HIGHER}}},
    {"launch", "a slow start of each call",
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

int fault_continuous_parameters(const fault *what)
{
    int count = 0;
    for (size_t i = 0; i < MAX_FAULT_PARAMETERS; i++)
        count += what->parameters[i].search == SEARCH_LOWER ||
                 what->parameters[i].search == SEARCH_HIGHER;
    return count;
}

/* One fault on one tier, while its parameters are being fitted. */
typedef struct hypothesis {
    const fault *what;
    sample_span samples;
    model_system *faulty; /* with the fault's fixed settings */
    parameter_name names[MAX_FAULT_PARAMETERS];
    model_override values[MAX_FAULT_PARAMETERS];
    size_t value_count;
} hypothesis;

/* NaN if the system cannot have these values. */
static double residual_with_values(const hypothesis *self)
{
    model_system *trial = NULL;
    model_system_derive(self->faulty, self->values, self->value_count, &trial, NULL);
    double residual = trial ? samples_mean_residual(trial, self->samples) : NAN;
    model_system_close(trial);
    return residual;
}

/* The value to try at a step of the search, counted from 0; NaN past the last. */
static double trial_value(value_search search, double start, int step)
{
    double octaves = (double)step / STEPS_PER_OCTAVE;
    if (search == SEARCH_LOWER_COUNTS)
        return step + 1 < start ? step + 1 : NAN;
    if (search == SEARCH_HALVINGS)
        return step < HALVINGS ? ldexp(start, -1 - step) : NAN;
    return octaves <= OCTAVES ? start * exp2(search == SEARCH_LOWER ? -octaves : octaves) : NAN;
}

/* A grid search that leaves one parameter at its best value, and returns the residual there. */
static double fit_parameter(hypothesis *self, size_t index)
{
    value_search search = self->what->parameters[index].search;
    double start = parameter_named(self->faulty, self->names[index].text).value;
    double *value = &self->values[index].value;
    double best_value = *value;
    double best = INFINITY;
    for (int step = 0; !isnan(trial_value(search, start, step)); step++) {
        *value = trial_value(search, start, step);
        double residual = residual_with_values(self);
        if (residual < best) {
            best = residual;
            best_value = *value;
        }
    }
    *value = best_value;
    return best;
}

/* False if the system cannot have the fault. */
static bool apply_fault(hypothesis *self, const model_system *healthy, const char *tier)
{
    const fault *what = self->what;
    parameter_name names[MAX_FAULT_SETTINGS];
    model_override settings[MAX_FAULT_SETTINGS];
    size_t count = 0;
    for (; count < MAX_FAULT_SETTINGS && what->settings[count].name; count++) {
        names[count] = tier_key(tier, what->settings[count].name);
        settings[count] = (model_override){names[count].text, what->settings[count].text, 0};
    }
    bool ok = model_system_derive(healthy, settings, count, &self->faulty, NULL) == MODEL_OK;
    for (size_t i = 0; ok && i < MAX_FAULT_PARAMETERS && what->parameters[i].name; i++) {
        self->names[i] = tier_key(tier, what->parameters[i].name);
        double start = parameter_named(self->faulty, self->names[i].text).value;
        self->values[self->value_count++] = (model_override){self->names[i].text, NULL, start};
        ok = !isnan(start);
    }
    return ok;
}

static cause cause_of(const hypothesis *self, double residual)
{
    int continuous = fault_continuous_parameters(self->what);
    cause found = {self->what, "", residual,
                   hypot(residual, MODEL_RESIDUAL) * pow(CONTINUOUS_PENALTY, continuous)};
    if (self->value_count == 0)
        return found;
    model_parameter start = parameter_named(self->faulty, self->names[0].text);
    double value = self->values[0].value;
    if (continuous > 0 && start.value > 0)
        found.score *= 1 + PENALTY_PER_LOG_MOVE * fabs(log(value / start.value));
    if (value != start.value)
        snprintf(found.detail, sizeof found.detail, "%s %s, not %s", self->names[0].text,
                 quantity_text(value, start.unit).text,
                 quantity_text(start.value, start.unit).text);
    return found;
}

/* Replaces `best` if the fault fits better here. */
static void fit_at(cause *best, const model_system *healthy, const char *tier, sample_span samples,
                   double max_residual)
{
    hypothesis self = {best->what, .samples = samples};
    double residual = apply_fault(&self, healthy, tier) ? residual_with_values(&self) : NAN;
    /* Where two parameters depend on each other, each is fitted twice. */
    for (size_t turn = 0; isfinite(residual) && turn < self.value_count * self.value_count; turn++)
        residual = fit_parameter(&self, turn % self.value_count);
    if (residual < max_residual && cause_of(&self, residual).score < best->score)
        *best = cause_of(&self, residual);
    model_system_close(self.faulty);
}

/* Across the network, slow direct links look like a slow network, which is far commoner. Likewise,
 * hosts of one domain that lose most of their speed have more often fallen back on the network. */
static bool could_show_on_direct_links(const fault *what, const model_system *system,
                                       sample_span samples)
{
    bool has_one_domain = false;
    bool hosts_seem_apart = true;
    double worst_residual = 0;
    for (const sample *item = samples.items; item < samples.items + samples.count; item++) {
        has_one_domain |= !item->crosses_network;
        hosts_seem_apart &= item->nodes > 1;
        if (!sample_is_link(item) && sample_shows_bandwidth(system, item))
            worst_residual = fmax(worst_residual, sample_residual(system, item));
    }
    hosts_seem_apart &= worst_residual > log(MIN_SLOWDOWN_OF_HOSTS_APART);
    return has_one_domain && hosts_seem_apart == (strcmp(what->key, "mnnvl") == 0);
}

/* Whether these samples could reveal the fault. RDMA benchmarks never run over sockets, and show a
 * fault of GPUDirect only on GPU memory. Where the files do not show the NICs, it is likelier that
 * there are fewer or slower ones than that all sit in bad slots. */
static bool could_show(const fault *what, const model_system *system, sample_span samples)
{
    if (what->place == PLACE_DIRECT)
        return could_show_on_direct_links(what, system, samples);
    const sample *first = samples.items;
    if (strcmp(what->key, "pcie") == 0 && first->has_guessed_network &&
        first->timing.query.ranks > first->nodes)
        return false;
    for (const sample *item = samples.items; item < samples.items + samples.count; item++)
        if (!sample_is_link(item) ||
            (item->timing.memory == MEMORY_DEVICE && strcmp(what->key, "sockets") != 0))
            return true;
    return !what->hidden_on_host_rdma;
}

cause fault_fit(const fault *what, const model_system *system, sample_span samples,
                double max_residual)
{
    cause best = {what, .score = INFINITY};
    if (!could_show(what, system, samples))
        return best;
    preset node = preset_of(system);
    if (what->place == PLACE_SYSTEM)
        fit_at(&best, system, NULL, samples, max_residual);
    if (what->place == PLACE_NETWORK && node.network)
        fit_at(&best, system, node.network, samples, max_residual);
    for (int i = 0; i < node.tier_count; i++)
        if (what->place == (node.tiers[i].is_pcie ? PLACE_PCIE : PLACE_DIRECT))
            fit_at(&best, system, node.tiers[i].name, samples, max_residual);
    return best;
}
