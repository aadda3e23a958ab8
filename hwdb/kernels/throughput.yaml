format: 1
title: Dispatch and combine with one copy for each node, as in DeepEP's normal kernels
standing: fitted
source: the kernels' runs listed in docs/accuracy.md
base: {value: 13.6 us, prior: 10 us}
fan_out.steps: {value: 12.8, prior: 15}
network_steps: {value: 7.3, prior: 8}
combine_element: {value: 0.00258 us, prior: 0.002 us}
efficiency: {value: 0.799, prior: 0.85}
mesh_efficiency: {value: 0.94, prior: 0.9} # xGMI's own efficiency is already what software attains
network_efficiency: {value: 0.958, prior: 0.9}
ramp: {value: 0.194, prior: 0.3}
sms: {value: 24, standing: published, source: "deepseek-ai/DeepEP:tests/legacy/"}
sm_rate: {value: 30.3 GB/s, prior: 25 GB/s}
token_steps: {value: 0.753, prior: 1}
proxy_window: {value: 496, prior: 300}
interval:
  source: errors on runs left out of the fit
  latency: 0.229
  transfer: 0.097
  network: 0.21
  low: 1.33
  network_low: 0.244
  reach: {value: 4, standing: assumed, source: "about as the library's"}
  extrapolated: 1
  specification: {value: 3, standing: assumed, source: "too few kinds of link were timed to fit it"}
timed: |
  amd-mi300x/xgmi-mi300: dispatch ranks=8 nodes=1 bytes=2772KiB-896MiB
  amd-mi300x/xgmi-mi300: dispatch ranks=16 nodes=2 bytes=7392KiB-448MiB
  amd-mi300x/xgmi-mi300: dispatch ranks=16-32 nodes=2-4 bytes=231MiB-448MiB
  amd-mi300x/xgmi-mi300: dispatch ranks=16-64 nodes=2-8 bytes=231MiB
  amd-mi300x/xgmi-mi300: combine ranks=4-8 nodes=1 bytes=7MiB-448MiB
  amd-mi300x/xgmi-mi300: combine ranks=8 nodes=1 bytes=5376KiB-896MiB
  amd-mi300x/xgmi-mi300: combine ranks=16 nodes=2 bytes=14MiB-448MiB
  amd-mi300x/xgmi-mi300: combine ranks=16-64 nodes=2-8 bytes=448MiB
  aws-p5/nvlink4: dispatch ranks=8 nodes=1 bytes=231MiB
  aws-p5/nvlink4: dispatch ranks=16-32 nodes=2-4 bytes=231MiB
  aws-p5/nvlink4: combine ranks=8 nodes=1 bytes=448MiB
  aws-p5/nvlink4: combine ranks=32 nodes=4 bytes=448MiB
  dgx-b200/nvlink5: dispatch ranks=8 nodes=1 bytes=264KiB-924MiB
  dgx-b200/nvlink5: combine ranks=8 nodes=1 bytes=512KiB-1792MiB
  dgx-h100/nvlink4: dispatch ranks=8 nodes=1 bytes=264KiB-924MiB
  dgx-h100/nvlink4: dispatch ranks=16-32 nodes=2-4 bytes=924KiB-924MiB
  dgx-h100/nvlink4: combine ranks=8 nodes=1 bytes=512KiB-1792MiB
  dgx-h100/nvlink4: combine ranks=16-32 nodes=2-4 bytes=1792KiB-1792MiB
  gb300-nvl72/nvlink5: dispatch ranks=4 nodes=1 bytes=264KiB-924MiB
  gb300-nvl72/nvlink5: combine ranks=4 nodes=1 bytes=512KiB-1792MiB
  hgx-b200-roce/nvlink5: dispatch ranks=8 nodes=1 bytes=231MiB-448MiB
  hgx-b200-roce/nvlink5: combine ranks=8 nodes=1 bytes=448MiB
  hgx-h800/nvlink4: dispatch ranks=8 nodes=1 bytes=231MiB
  hgx-h800/nvlink4: dispatch ranks=16-64 nodes=2-8 bytes=231MiB
  hgx-h800/nvlink4: combine ranks=8 nodes=1 bytes=448MiB
  hgx-h800/nvlink4: combine ranks=16-64 nodes=2-8 bytes=448MiB
