/* The part of nvml.h that calibrate uses, under NVML's own names. The driver brings the library,
 * but few machines have the header. */
#ifndef CALIBRATE_NVML_DECLARATIONS_H
#define CALIBRATE_NVML_DECLARATIONS_H

typedef enum nvmlReturn_enum {
    NVML_SUCCESS = 0
} nvmlReturn_t;

typedef struct nvmlDevice_st *nvmlDevice_t;

typedef struct {
    unsigned int version;
    unsigned char clusterUuid[16];
    nvmlReturn_t status;
    unsigned int cliqueId;
    unsigned char state;
    unsigned int healthMask;
} nvmlGpuFabricInfo_v2_t;

/* Later headers move this name on to later layouts; the library goes by `version`. */
typedef nvmlGpuFabricInfo_v2_t nvmlGpuFabricInfoV_t;

typedef struct {
    unsigned int isC2cEnabled;
} nvmlC2cModeInfo_v1_t;

#define nvmlGpuFabricInfo_v2                0x02000024U
#define NVML_GPU_FABRIC_STATE_NOT_SUPPORTED 0
#define NVML_GPU_FABRIC_STATE_COMPLETED     3

nvmlReturn_t nvmlInit_v2(void);
nvmlReturn_t nvmlShutdown(void);
nvmlReturn_t nvmlDeviceGetHandleByPciBusId_v2(const char *pciBusId, nvmlDevice_t *device);
nvmlReturn_t nvmlDeviceGetGpuFabricInfoV(nvmlDevice_t device, nvmlGpuFabricInfoV_t *gpuFabricInfo);
nvmlReturn_t nvmlDeviceGetC2cModeInfoV(nvmlDevice_t device, nvmlC2cModeInfo_v1_t *c2cModeInfo);

#endif
