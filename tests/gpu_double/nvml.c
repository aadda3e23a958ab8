/* The double's NVML. It fills its results by the offsets that NVIDIA documents, so that it shares
 * no declaration with calibrate. */
#include "gpu_double/double.h"

#include <stdio.h>
#include <string.h>

enum {
    SUCCESS = 0,
    UNINITIALIZED = 1,
    NOT_SUPPORTED = 3,
    NOT_FOUND = 6,
    DRIVER_NOT_LOADED = 9,
    VERSION_MISMATCH = 25
};

int nvmlInit_v2(void);
int nvmlShutdown(void);
int nvmlDeviceGetHandleByPciBusId_v2(const char *bus_id, void **device);
int nvmlDeviceGetGpuFabricInfoV(void *device, unsigned char *info);
int nvmlDeviceGetC2cModeInfoV(void *device, unsigned *is_enabled);

static int users;

int nvmlInit_v2(void)
{
    if (has_fault("no_driver") || has_fault("no_nvml"))
        return DRIVER_NOT_LOADED;
    users++;
    return SUCCESS;
}

int nvmlShutdown(void)
{
    return users-- > 0 ? SUCCESS : UNINITIALIZED;
}

int nvmlDeviceGetHandleByPciBusId_v2(const char *bus_id, void **device)
{
    *device = &users;
    return users == 0 ? UNINITIALIZED : strchr(bus_id, ':') ? SUCCESS : NOT_FOUND;
}

/* All racks have one cluster UUID. That of an HGX board, whose fabric ends at the node, is zero. */
int nvmlDeviceGetGpuFabricInfoV(void *device, unsigned char *info)
{
    const uint32_t version_2 = 0x02000024;
    const unsigned char in_progress = 2;
    const unsigned char completed = 3;
    if (device != &users || users == 0)
        return UNINITIALIZED;
    if (memcmp(info, &version_2, sizeof version_2) != 0)
        return VERSION_MISMATCH;
    if (has_fault("no_peers") || has_fault("unknown_gpu"))
        return NOT_SUPPORTED;
    uint32_t clique = own_clique() >= 0 ? (uint32_t)own_clique() : 0;
    memset(info + 4, 0, 32);
    memset(info + 4, own_clique() >= 0 ? 0xa5 : 0, 16);
    memcpy(info + 24, &clique, sizeof clique);
    info[28] = has_fault("off_fabric") ? in_progress : completed;
    return SUCCESS;
}

int nvmlDeviceGetC2cModeInfoV(void *device, unsigned *is_enabled)
{
    *is_enabled = 1;
    bool has_c2c = has_fault("grace") || own_clique() >= 0;
    return device != &users ? UNINITIALIZED : has_c2c ? SUCCESS : NOT_SUPPORTED;
}
