format: 1
title: Megatron-LM, and NeMo and Megatron Bridge, which build on it
standing: published
source: https://github.com/NVIDIA/Megatron-LM/tree/d98e8a64dd
schedules: [1f1b]
zero: [0, 1, 2, 3]
recompute: [none, selective, full]
cp_exchanges: [ring, alltoall, allgather]
dispatches: [alltoall, fan_out]
fp8_dispatch: off
refuses: [blocking_interleaving, sharded_pipeline, plain_attention_cp, alltoall_kv_heads,
          ring_with_window, sinks_without_alltoall, ragged_fp8, experts_without_sequence_parallel,
          experts_around_pipeline, etp_with_biases, ep_overlap_with_recompute,
          recompute_with_partial_graphs]
