#include "measure/check/gpu_families.h"

#include "measure/support/allocate.h"

#include <fnmatch.h>
#include <string.h>

/* The first match wins, so cards come before the boards that have the same chip. */
static const gpu_family families[] = {
    {{"*H200 NVL*"}, {"pcie-h200-nvl", "pcie-gen5"}},
    {{"*H[18]00*PCI[Ee]*", "*H[18]00 NVL*"}, {"pcie-gen5"}},
    {{"*A[18]00*PCI[Ee]*", "*RTX A[0-9]*", "* A[134]0", "*MI[12][01]0*"}, {"pcie-gen4"}},
    {{"*[PV]100*PCI[Ee]*", "*Tesla [KMP][468]0*", "*Tesla [PT]4"}, {"pcie-gen3"}},
    {{"*RTX 30[5-9]0*", "* A10G"}, {"pcie-gen4", "pcie-gen3"}},
    {{"*RTX 20[6-8]0*", "*GTX *", "*TITAN*", "*Quadro*"}, {"pcie-gen3"}},
    {{"*RTX PRO*", "*RTX 6000D*"}, {"pcie-rtx-pro-6000"}},
    {{"*RTX 50[5-9]0*"}, {"pcie-rtx5090"}},
    {{"*RTX 40[5-9]0*"}, {"pcie-rtx4090"}},
    {{"* L[24]0*", "* L[24]", "* Ada*"}, {"pcie-l40s"}},
    {{"*GB10", "*GB10 *"}, {"dgx-spark"}},
    {{"*GB200*"}, {"gb200-nvl72"}},
    {{"*GB300*"}, {"gb300-nvl72"}},
    {{"*B[12]00*"}, {"dgx-b200", "hgx-b200-roce", "aws-p6-b200"}},
    {{"*B30*"}, {"dgx-b300"}},
    {{"*H100*"}, {"dgx-h100", "hgx-h100-roce", "aws-p5", "gcp-a3-mega", "gcp-a3-high"}},
    {{"*GH200*"}, {"alps", "dgx-h200"}},
    {{"*H200*"}, {"dgx-h200", "hgx-h200-roce", "aws-p5en"}},
    {{"*H800*"}, {"hgx-h800"}},
    {{"*H20*"}, {"hgx-h20"}},
    {{"*A100*"}, {"dgx-a100", "hgx-a100-roce", "aws-p4d", "hgx-a100x4", "perlmutter", "polaris"}},
    {{"*A800*"}, {"hgx-a800"}},
    {{"*V100-SXM3*"}, {"dgx2"}},
    {{"*V100*"}, {"dgx1-v100", "dgx2"}},
    {{"*P100*"}, {"dgx1-p100"}},
    {{"*MI250*"}, {"amd-mi250x"}},
    {{"*MI325*"}, {"amd-mi325x"}},
    {{"*MI35*"}, {"amd-mi355x"}},
    {{"*MI30*"}, {"amd-mi300x"}},
    /* Drivers print these for GPUs that are newer than they are. */
    {{"AMD Radeon Graphics"}, {"amd-mi300x", "amd-mi355x"}},
    {{"*Graphics Device"}, {"gb200-nvl72", "dgx-b200", "dgx-h100", "pcie-gen5"}},
};

const gpu_family other_cards = {.presets = {"pcie-gen4", "pcie-gen5"}};
const gpu_family any_port = {.presets = {"dgx-h100", "dgx-b300"}};
const gpu_family any_gpu = {.presets = {"dgx-h100", "dgx-a100", "dgx-b200", "gb200-nvl72",
                                        "amd-mi300x", "amd-mi355x", "dgx1-v100", "aws-p5",
                                        "aws-p4d", "gcp-a3-high", "pcie-gen4", "pcie-gen5"}};

const gpu_family *family_of_gpu(const char *device_name)
{
    for (const gpu_family *family = families; family < families + COUNT_OF(families); family++)
        for (size_t i = 0; i < COUNT_OF(family->patterns) && family->patterns[i]; i++)
            if (fnmatch(family->patterns[i], device_name, 0) == 0)
                return family;
    return NULL;
}

const gpu_family *family_of_preset(const char *preset_name)
{
    for (const gpu_family *family = families; family < families + COUNT_OF(families); family++)
        for (size_t i = 0; family->presets[i]; i++)
            if (strcmp(family->presets[i], preset_name) == 0)
                return family;
    return NULL;
}
