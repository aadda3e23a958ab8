format: 1
title: All-reduce that writes to peers, as in TensorRT-LLM and SGLang's second kernel
standing: fitted
source: the kernels' runs listed in docs/accuracy.md
max_ranks: {value: 64, standing: published, source: "flashinfer-ai/flashinfer:flashinfer/comm/trtllm_mnnvl_ar.py"}
eager: {value: 2 us, standing: assumed, source: "no measurement; a launch"}
one_shot.steps: {value: 2.98, prior: 3} # no barrier
two_shot.steps: {value: 8.73, prior: 8}
multimem.steps: {value: 8.92, prior: 10}
multicast_one_shot.steps: {value: 3.28, prior: 3}
multicast_two_shot.steps: {value: 3.51, prior: 4}
peer_steps: {value: 0.139, prior: 0.1}
efficiency: {value: 0.861, prior: 0.85}
multimem_efficiency: {value: 0.479, prior: 0.5}
ramp: {value: 0.229, prior: 0.2}
sms: {value: 128, standing: assumed, source: "it may take nearly the whole accelerator"}
sm_rate: {value: 30 GB/s, standing: assumed, source: "as the throughput kernel"}
interval:
  source: errors on runs left out of the fit
  latency: 0.313
  transfer: 0.319
  network: 0.132
  low: 0.598
  network_low: 0.553
  reach: {value: 4, standing: assumed, source: "about as the library's"}
  extrapolated: 1.17
  specification: {value: 3, standing: assumed, source: "too few kinds of link were timed to fit it"}
timed: |
  dgx-a100/nvlink3: all_reduce ranks=2-8 nodes=1 bytes=1KiB-1MiB launch=graph
  dgx-a100/nvlink3: all_reduce ranks=8 nodes=1 bytes=1KiB-32MiB launch=graph
  dgx-b200/nvlink5: all_reduce ranks=2-8 nodes=1 bytes=1KiB-16MiB launch=graph
  dgx-h100/nvlink4: all_reduce ranks=2-8 nodes=1 bytes=1KiB-16MiB launch=graph
  gb300-nvl72/nvlink5: all_reduce ranks=2-4 nodes=1 bytes=1KiB-16MiB launch=graph
  gb300-nvl72/nvlink5: all_reduce ranks=8-16 nodes=2-4 bytes=1KiB-64MiB network=off launch=graph
  pcie-gen4/pcie4: all_reduce ranks=2 nodes=1 bytes=2KiB-8MiB launch=graph
