/* AMD's GPUs, through HIP. Their architecture and xGMI links come from the KFD driver's sysfs. */
#include "probes/gpu_runtime.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

static struct {
    HIP_FUNCTIONS(DECLARED_POINTER)
    HSA_GPUDIRECT_FUNCTIONS(DECLARED_POINTER)
} hip;

/* ---- KFD's topology ----------------------------------------------------------------------- */

enum {
    MAX_KFD_NODES = 256, /* a node is a CPU's NUMA node, a GPU or a partition of one */
    KFD_LINK_XGMI = 11,
    NO_NODE = -1
};

/* The value on the line "KEY VALUE" of a node's properties, or of one of its links' if `link` is
 * not negative. -1 if there is none, as for a GPU that the job was not given. */
static long long kfd_property(int node, int link, const char *key)
{
    const char *folder = lasting_text("/sys/class/kfd/kfd/topology/nodes/%d", node);
    if (link >= 0)
        folder = lasting_text("%s/io_links/%d", folder, link);
    FILE *file = fopen(path_in(folder, "properties"), "r");
    char name[64];
    char digits[32];
    long long value = -1;
    while (file && value < 0 && fscanf(file, "%63s %31s", name, digits) == 2)
        if (strcmp(name, key) == 0)
            value = strtoll(digits, NULL, 10);
    if (file)
        fclose(file);
    return value;
}

/* KFD and HIP number the GPUs differently, so they are matched by bus id. A CPU has no SIMDs. */
static int kfd_node_of(const found_gpu *gpu)
{
    for (int node = 0; node < MAX_KFD_NODES; node++) {
        if (kfd_property(node, -1, "simd_count") <= 0)
            continue;
        long long location = kfd_property(node, -1, "location_id");
        char bus_id[64];
        snprintf(bus_id, sizeof bus_id, "%04llx:%02llx:%02llx.%llx",
                 kfd_property(node, -1, "domain"), location >> 8 & 0xff, location >> 3 & 0x1f,
                 location & 7);
        if (strcmp(bus_id, gpu->bus_id) == 0)
            return node;
    }
    return NO_NODE;
}

/* How many xGMI links KFD's link stands for, by RCCL's rule: other weights are paths of several
 * hops, and the least bandwidth is that of one link. */
static int direct_xgmi_links(int node, int link)
{
    long long weight = kfd_property(node, link, "weight");
    if (kfd_property(node, link, "type") != KFD_LINK_XGMI ||
        (weight != 13 && weight != 15 && weight != 41))
        return 0;
    long long one_link = kfd_property(node, link, "min_bandwidth");
    long long all_links = kfd_property(node, link, "max_bandwidth");
    return one_link > 0 ? (int)MAX(all_links / one_link, 1) : 1;
}

static void read_kfd_node(found_gpu *self, int node, const int *nodes_of_gpus, int gpu_count)
{
    long long target = kfd_property(node, -1, "gfx_target_version"); /* 90010 is gfx90a */
    if (target > 0)
        snprintf(self->amd_target, sizeof self->amd_target, "gfx%d%x%x",
                 (int)(target / 10000 % 100), (unsigned)(target / 100 % 100),
                 (unsigned)(target % 100));
    long long link_count = kfd_property(node, -1, "io_links_count");
    for (int link = 0; link < link_count; link++) {
        long long peer_node = kfd_property(node, link, "node_to");
        for (int peer = 0; peer < gpu_count; peer++)
            if (nodes_of_gpus[peer] == peer_node)
                self->xgmi_links[peer] = (unsigned char)direct_xgmi_links(node, link);
    }
}

/* ---- HIP ---------------------------------------------------------------------------------- */

/* hipDriverGetVersion answers without a driver too, so only the count shows that there is one. */
static bool start(const char *file, int *count, model_error *why_not)
{
    if (!library_load(file, ROCM_FOLDER, &hip,
                      NAMES(HIP_FUNCTIONS(DECLARED_NAME) HSA_GPUDIRECT_FUNCTIONS(OPTIONAL_NAME)),
                      why_not))
        return false;
    gpu_result result = runtime.GetDeviceCount(count);
    if (result != GPU_SUCCESS || *count == 0)
        return error_set(why_not,
                         "HIP finds no AMD GPU (%s); check HIP_VISIBLE_DEVICES and "
                         "ROCR_VISIBLE_DEVICES, and that the job may open /dev/kfd and /dev/dri",
                         runtime.GetErrorString(result == GPU_SUCCESS ? GPU_NO_DEVICE : result));
    int version = 0;
    GPU_MUST(RuntimeGetVersion, &version);
    json_put_formatted(record_field("versions"), "hip_runtime", "%d.%d", version / 10000000,
                       version / 100000 % 100);
    return true;
}

static void describe(machine *here)
{
    here->has_amd_gpus = true;
    sysfs_line mode = sysfs_text("%s/current_compute_partition", here->gpus->location.path);
    if (mode.text[0] && strcmp(mode.text, "SPX") != 0)
        record_warning("the GPUs are partitioned (%.16s), so each device is only part of one, and "
                       "the system will not describe them; set them to SPX with amd-smi",
                       mode.text);
    int nodes[NODE_MAX_GPUS] = {0};
    for (int gpu = 0; gpu < here->gpu_count; gpu++)
        nodes[gpu] = kfd_node_of(&here->gpus[gpu]);
    for (int gpu = 0; gpu < here->gpu_count; gpu++) {
        found_gpu *self = &here->gpus[gpu];
        size_t bytes = 0;
        gpu_require(hip.hipDeviceGetName(self->model, GPU_MODEL_BYTES - 1, gpu), "DeviceGetName");
        gpu_require(hip.hipDeviceTotalMem(&bytes, gpu), "DeviceTotalMem");
        self->memory_bytes = (int64_t)bytes;
        read_kfd_node(self, nodes[gpu], nodes, here->gpu_count);
    }
}

static dmabuf export_dmabuf(int gpu, void *data, size_t bytes, bool maps_pcie)
{
    (void)gpu, (void)maps_pcie;
    dmabuf exported = {0};
    bool ok = hip.hsa_amd_portable_export_dmabuf &&
              hip.hsa_amd_portable_export_dmabuf(data, bytes, &exported.descriptor,
                                                 &exported.offset) == 0;
    return ok ? exported : (dmabuf){-1, 0};
}

#define WITH_PREFIX(result, name, parameters) "hip" #name,

const gpu_platform hip_platform = {
    .prefix = "hip",
    .files = NAMES("libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5", ),
    .folder = ROCM_FOLDER,
    .functions = NAMES(GPU_FUNCTIONS(WITH_PREFIX) "hipHostMalloc", "hipHostFree", ),
    .collectives_file = "librccl.so.1",
    .collectives_folder = ROCM_FOLDER,
    .tool = "amd-smi",
    .visible_devices = "HIP_VISIBLE_DEVICES",
    .compute_mode = HIP_COMPUTE_MODE,
    .performance_rank = HIP_PERFORMANCE_RANK,
    .start = start,
    .describe = describe,
    .export_dmabuf = export_dmabuf};
