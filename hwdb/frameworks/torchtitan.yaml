format: 1
title: torchtitan, and other trainers built on PyTorch's FSDP
standing: published
source: https://pypi.org/project/torchtitan/0.4.0/
schedules: [1f1b, zb-v, dualpipe-v]
zero: [2, 3]
recompute: [none, selective, full]
cp_exchanges: [alltoall, allgather]
dispatches: [alltoall, fan_out]
fp8_dispatch: off
refuses: [tied_pipeline, mtp_pipeline, partial_recompute, copied_kv_heads, plain_attention_cp,
          alltoall_kv_heads, ragged_fp8, ep_below_tp, etp, ep_overlap]
reshards_stages: false
portable_attention: {value: true, standing: assumed, source: "the FlashAttention-2 in PyTorch"}
# Checkpointing stops before a layer's last GEMM, whose result the backward pass never reads.
full_share: {value: 0.8, standing: assumed, source: "that GEMM is about a fifth of the pass"}
selective_share: {value: 0.5, standing: derived, source: "its policy repeats every second GEMM"}
