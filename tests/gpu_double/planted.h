/* The double's timings that no system gives. */
#ifndef TESTS_GPU_DOUBLE_PLANTED_H
#define TESTS_GPU_DOUBLE_PLANTED_H

#define PLANTED_LAUNCH_S           2e-6 /* of the calling thread, for anything that it queues */
#define PLANTED_KERNEL_S           2.5e-6
#define PLANTED_COPY_START_S       3e-6
#define PLANTED_CONNECTING_S       5.0
#define PLANTED_STARTING_S         20.0 /* of a communicator on several nodes */
#define PLANTED_IN_BYTES_PER_S     50e9
#define PLANTED_OUT_BYTES_PER_S    45e9
#define PLANTED_STAGED_BYTES_PER_S 20e9

/* Two members of 200 Gb/s carried 372 Gb/s in deepseek-ai/DeepEP, pull request 671. */
#define PLANTED_WIRE_EFFICIENCY  0.93
#define PLANTED_WIRE_LATENCY_S   3.1e-6
#define PLANTED_SLOT_BYTES_PER_S 56e9 /* a NIC's own PCIe 5 slot, which Data Direct bypasses */

#endif
