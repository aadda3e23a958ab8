format: 1
title: Dispatch and combine with one message for each expert, as in DeepEP's low-latency kernels
standing: fitted
source: the kernels' runs listed in docs/accuracy.md
base: {value: 5.86 us, prior: 5 us}
direct.steps: {value: 3.4, prior: 4}
expert_steps: {value: 0.0114, prior: 0.01}
network_base: {value: 12.5 us, prior: 10 us}
dispatch_element: {value: 0.000243 us, prior: 0.0003 us}
combine_element: {value: 0.000294 us, prior: 0.0003 us}
efficiency: {value: 0.652, prior: 0.7}
network_efficiency: {value: 0.903, prior: 0.9}
sms: {value: 128, standing: assumed, source: "it may take nearly the whole accelerator"}
sm_rate: {value: 20 GB/s, standing: assumed, source: "on 8 SMs, a dispatch takes about three times as long as its combine"}
proxy_window: {value: 43.1, prior: 50}
interval:
  source: errors on runs left out of the fit
  latency: 0.336
  transfer: 0.21
  network: 3.41
  low: 0.766
  network_low: 0.324
  reach: {value: 4, standing: assumed, source: "about as the library's"}
  extrapolated: 1.17
  specification: {value: 3, standing: assumed, source: "too few kinds of link were timed to fit it"}
timed: |
  amd-mi300x/xgmi-mi300: dispatch ranks=8 nodes=1 bytes=7392KiB
  amd-mi300x/xgmi-mi300: dispatch ranks=16-32 nodes=2-4 bytes=7392KiB
  amd-mi300x/xgmi-mi300: combine ranks=8 nodes=1 bytes=14MiB
  amd-mi300x/xgmi-mi300: combine ranks=16-32 nodes=2-4 bytes=14MiB
  aws-p5/nvlink4: dispatch ranks=16-32 nodes=2-4 bytes=7392KiB
  aws-p5/nvlink4: combine ranks=16-32 nodes=2-4 bytes=14MiB
  dgx-b200/nvlink5: dispatch ranks=8 nodes=1 bytes=16896-59136KiB
  dgx-b200/nvlink5: combine ranks=8 nodes=1 bytes=32KiB-112MiB
  dgx-h100/nvlink4: dispatch ranks=8 nodes=1 bytes=16896-59136KiB
  dgx-h100/nvlink4: dispatch ranks=16-64 nodes=2-8 bytes=59136-14784KiB
  dgx-h100/nvlink4: dispatch ranks=16-128 nodes=2-16 bytes=59136-7392KiB
  dgx-h100/nvlink4: combine ranks=8 nodes=1 bytes=32KiB-112MiB
  dgx-h100/nvlink4: combine ranks=16-64 nodes=2-8 bytes=112KiB-28MiB
  dgx-h100/nvlink4: combine ranks=16-128 nodes=2-16 bytes=112KiB-14MiB
  gb200-nvl72/nvlink5: dispatch ranks=8-64 nodes=2-16 bytes=231KiB-448MiB network=off
  gb200-nvl72/nvlink5: combine ranks=8-64 nodes=2-16 bytes=448KiB-448MiB network=off
  gb300-nvl72/nvlink5: dispatch ranks=4 nodes=1 bytes=16896-59136KiB
  gb300-nvl72/nvlink5: combine ranks=4 nodes=1 bytes=32KiB-112MiB
  hgx-h800/nvlink4: dispatch ranks=8 nodes=1 bytes=7392KiB
  hgx-h800/nvlink4: dispatch ranks=16-256 nodes=2-32 bytes=7392KiB
  hgx-h800/nvlink4: combine ranks=8 nodes=1 bytes=14MiB
  hgx-h800/nvlink4: combine ranks=16-256 nodes=2-32 bytes=14MiB
