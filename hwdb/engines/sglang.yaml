format: 1
title: SGLang
extends: vllm
standing: published
source: sgl-project/sglang:python/sglang/srt/server_args.py
splits_experts: on
uneven_experts: off
mixes_prefill: off
memory_share: {value: 0.92, standing: assumed, source: "--mem-fraction-static, with the buffers that it leaves out"}
step: {value: 3060 us, prior: 1.2 ms, standing: tuned, source: "the serving runs listed in docs/accuracy.md"}
launch: {value: 56.1 us, prior: 40 us, standing: tuned, source: "the serving runs listed in docs/accuracy.md"}
command:
  start: python -m sglang.launch_server --model-path "$MODEL"
  tp: --tp-size {}
  attention_dp: --tp-size {} --attn-dp-size {}
  pp: --pp-size {}
  ep: --ep-size {}
  dispatch: --moe-a2a-backend deepep
  prefill_dispatch: --moe-a2a-backend deepep
  nodes: --nnodes {} --node-rank "$NODE_RANK" --dist-init-addr "$MASTER_ADDR:5000"
  fp8_cache: --kv-cache-dtype fp8_e4m3
  step_tokens: --chunked-prefill-size {}
  requests: --max-running-requests {}
  counts_all_ranks: on
  prefill: --disaggregation-mode prefill
  decode: --disaggregation-mode decode
