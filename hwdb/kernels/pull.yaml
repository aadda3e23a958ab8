format: 1
title: All-reduce that reads from peers, as in vLLM and SGLang's first kernel
standing: fitted
source: the kernels' runs listed in docs/accuracy.md
max_ranks: {value: 8, standing: published, source: "vllm-project/vllm:vllm/distributed/device_communicators/custom_all_reduce.py"}
eager: {value: 4 us, standing: assumed, source: "no measurement; a launch, and a copy to a registered buffer"}
one_shot.steps: {value: 4.73, prior: 5} # two barriers and a load, of one to two flags each
two_shot.steps: {value: 8.26, prior: 9}
multimem.steps: {value: 10.1, prior: 10}
peer_steps: {value: 0.101, prior: 0.1}
efficiency: {value: 0.868, prior: 0.85}
multimem_efficiency: {value: 0.489, prior: 0.5}
ramp: {value: 0.147, prior: 0.2}
sms: {value: 36, standing: published, source: "vllm-project/vllm:csrc/custom_all_reduce.cuh"}
sm_window: {value: 7800 B, prior: 8192 B} # 512 threads, with a 16-byte load each
interval:
  source: errors on runs left out of the fit
  latency: 0.111
  transfer: 0.342
  network: 0.0728
  low: 0.25
  network_low: 0.462
  reach: {value: 4, standing: assumed, source: "about as the library's"}
  extrapolated: 2.82
  specification: {value: 3, standing: assumed, source: "too few kinds of link were timed to fit it"}
timed: |
  amd-mi300x/xgmi-mi300: all_reduce ranks=4 nodes=1 bytes=2KiB-8MiB launch=graph
  dgx-a100/nvlink3: all_reduce ranks=2-8 nodes=1 bytes=1KiB-8MiB launch=graph
  dgx-b200/nvlink5: all_reduce ranks=2-8 nodes=1 bytes=1KiB-8MiB launch=graph
  dgx-b200/nvlink5: all_reduce ranks=4-8 nodes=1 bytes=1KiB-32MiB launch=graph
  dgx-b200/nvlink5: all_reduce ranks=8 nodes=1 bytes=1KiB-128MiB launch=graph
  dgx-h100/nvlink4: all_reduce ranks=2 nodes=1 bytes=1KiB-64MiB launch=graph
  dgx-h100/nvlink4: all_reduce ranks=2-8 nodes=1 bytes=1KiB-32MiB launch=graph
  dgx-h100/nvlink4: all_reduce ranks=8 nodes=1 bytes=1KiB-64MiB launch=graph
  gb300-nvl72/nvlink5: all_reduce ranks=2-4 nodes=1 bytes=1KiB-8MiB launch=graph
  gb300-nvl72/nvlink5: all_reduce ranks=4 nodes=1 bytes=1KiB-32MiB launch=graph
  gb300-nvl72/nvlink5: all_reduce ranks=8 nodes=2 bytes=1KiB-64MiB network=off launch=graph
  pcie-gen4/pcie4: all_reduce ranks=2 nodes=1 bytes=1KiB-4MiB launch=graph
