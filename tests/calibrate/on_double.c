#include "calibrate/on_double.h"

#include <unistd.h>

const char *with_double(const char *fault, const char *system)
{
    return text_printf("GPU_DOUBLE_FAULT=%s GPU_DOUBLE_SYSTEM=%s PATH='" DOUBLE "':\"$PATH\" "
                       "LD_LIBRARY_PATH='" DOUBLE "' LD_PRELOAD=libgpu_double.so "
                       "ASAN_OPTIONS=$ASAN_OPTIONS:verify_asan_link_order=0",
                       fault, system);
}

outcome run_on_double(const char *fault, launch bench)
{
    bench.settings =
        text_printf("%s %s", with_double(fault, "dgx-h100"), bench.settings ? bench.settings : "");
    return launched(bench);
}

size_t assert_collectives_are(const char *name)
{
    const sample_list *all = measured();
    model_system *system = NULL;
    ck_assert_int_eq(model_system_open(name, &system, NULL), MODEL_OK);
    for (const sample *item = all->items; item < all->items + all->count; item++)
        ASSERT_WITHIN(item->timing.time_s, sample_time_s(system, item), 1e-3);
    model_system_close(system);
    return json_array_size(recorded("curves")) / 9;
}

void require_double(void)
{
    if (access(DOUBLE "/libgpu_double.so", F_OK) != 0)
        skip_suite("it needs the headers of the CUDA Runtime and of NCCL");
}
