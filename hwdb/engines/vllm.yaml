format: 1
title: vLLM
note: The other engines extend vLLM, and share each of its constants that they do not set.
standing: published
source: vllm-project/vllm:vllm/engine/arg_utils.py and vllm/config/
splits_experts: off
uneven_experts: on
fp8_block: 128
max_requests: 1024
all_reduce: pull
stage_tensors: 2
mixes_prefill: on
step_tokens: 8192
memory_share: 0.92
reserved: {value: 2 GiB, standing: assumed, source: "graphs, and the collective library's buffers"}
frontend: {value: 15 ms, standing: assumed, source: "HTTP, tokenising and a hop between processes"}
balance_steps: {value: 50, standing: assumed, source: "the order of TensorRT-LLM's attention_dp_config"}
step: {value: 1210 us, prior: 1.2 ms, standing: tuned, source: "the serving runs listed in docs/accuracy.md"}
ranks: {value: 321 us, prior: 0.3 ms, standing: tuned, source: "the serving runs listed in docs/accuracy.md"}
request: {value: 25.5 us, prior: 30 us, standing: tuned, source: "the serving runs listed in docs/accuracy.md"}
kernel: {value: 2.55 us, prior: 3.5 us, standing: tuned, source: "the serving runs listed in docs/accuracy.md"}
launch: {value: 24.3 us, prior: 40 us, standing: tuned, source: "the serving runs listed in docs/accuracy.md"}
queue_steps: {value: 5.63, prior: 2, standing: tuned, source: "the serving runs listed in docs/accuracy.md"}
memory_efficiency: {value: 0.803, prior: 0.85, standing: tuned, source: "the serving runs listed in docs/accuracy.md"}
cache_efficiency: {value: 0.696, prior: 0.7, standing: tuned, source: "the serving runs listed in docs/accuracy.md"}
expert_efficiency: {value: 0.401, prior: 0.5, standing: tuned, source: "the serving runs listed in docs/accuracy.md"}
expert_spread: {value: 0.936, prior: 0.5, standing: tuned, source: "the serving runs listed in docs/accuracy.md"}
interval:
  standing: derived
  source: the errors with each source left out, in docs/accuracy.md
  gpus: 8
  spread: {value: 0.231, prior: 0.25, standing: tuned}
  given: 0.72
  extrapolated: {value: 1.4, standing: assumed, source: "no run is larger, or has separate pools"}
command:
  start: vllm serve "$MODEL"
  tp: --tensor-parallel-size {}
  attention_dp: --data-parallel-size {}
  pp: --pipeline-parallel-size {}
  ep: --enable-expert-parallel
  dispatch: --all2all-backend deepep_low_latency
  prefill_dispatch: --all2all-backend deepep_high_throughput
  nodes: --nnodes {} --node-rank "$NODE_RANK" --master-addr "$MASTER_ADDR" $([ "$NODE_RANK" = 0 ] || echo "--headless")
  fp8_cache: --kv-cache-dtype fp8
  step_tokens: --max-num-batched-tokens {}
  requests: --max-num-seqs {}
  prefill: --kv-transfer-config '{"kv_connector":"NixlConnector","kv_role":"kv_producer"}'
  decode: --kv-transfer-config '{"kv_connector":"NixlConnector","kv_role":"kv_consumer"}'
