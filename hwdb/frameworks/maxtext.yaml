format: 1
title: MaxText, on JAX
standing: published
source: https://github.com/AI-Hypercomputer/maxtext/tree/e591f30cb
schedules: [1f1b]
zero: [0, 1, 3]
recompute: [none, selective, full]
cp_exchanges: [ring, alltoall, allgather]
dispatches: [alltoall]
fp8_dispatch: off
refuses: [uneven_stages, partial_recompute, copied_kv_heads, plain_attention_cp, alltoall_kv_heads,
          ep_beyond_dp, etp_apart_from_tp, ep_overlap]
compiled: true
prefetches_experts: {value: false, standing: derived, source: "such steps grow linearly with the batch in AMD-AGI/maxtext-slurm"}
# XLA does not repeat a layer's last GEMM, whose result the backward pass never reads.
full_share: {value: 0.848, prior: 0.8, standing: tuned, source: "the training runs listed in docs/accuracy.md"}
one_hot_share: {value: 0.55, prior: 0.6, standing: tuned, source: "the training runs listed in docs/accuracy.md"}
