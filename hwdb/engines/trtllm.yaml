format: 1
title: TensorRT-LLM
extends: vllm
standing: published
source: NVIDIA/TensorRT-LLM:tensorrt_llm/commands/serve.py and tensorrt_llm/mapping.py
splits_experts: on
max_requests: 2048
all_reduce: push
stage_tensors: 1
memory_share: {value: 0.95, standing: assumed, source: "the cache takes 0.9 of what weights and buffers leave"}
step: {value: 874 us, prior: 1.2 ms, standing: tuned, source: "the serving runs listed in docs/accuracy.md"}
command:
  start: trtllm-serve "$MODEL" --enable_chunked_prefill
  tp: --tp_size {}
  attention_dp: --tp_size {} --enable_attention_dp
  pp: --pp_size {}
  ep: --ep_size {}
  dispatch: ""
  prefill_dispatch: ""
  nodes: ""
  fp8_cache: --kv_cache_dtype fp8
  step_tokens: --max_num_tokens {}
  requests: --max_batch_size {}
  prefill: --server_role context
  decode: --server_role generation
