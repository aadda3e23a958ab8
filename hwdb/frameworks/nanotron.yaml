format: 1
title: Nanotron
standing: assumed
source: https://github.com/huggingface/nanotron
schedules: [1f1b]
zero: [0, 1]
recompute: [none, full]
cp_exchanges: [ring]
dispatches: [alltoall]
fp8_dispatch: off
refuses: [interleaving, partial_recompute, copied_kv_heads, plain_attention_cp, ep_beyond_dp, etp,
          ep_overlap]
balances_stages: true
# It runs eagerly, with FlashAttention-2 and few fused kernels.
portable_attention: true
elementwise_scale: {value: 2.06, prior: 2, standing: tuned, source: "the training runs listed in docs/accuracy.md"}
host_scale: {value: 1.22, prior: 1, standing: tuned, source: "the training runs listed in docs/accuracy.md"}
network_wait: {value: 31.8 us, prior: 10 us, standing: tuned, source: "the training runs listed in docs/accuracy.md"}
