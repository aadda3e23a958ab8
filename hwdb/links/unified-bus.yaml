format: 1
title: Unified Bus of Ascend 910C, one die's share
standing: published
source: https://www.besthub.dev/articles/inside-huawei-s-cloudmatrix384-how-a-384-npu-ai-supernode-achieves-sub-microsecond-latency-2e19b4f44110
note: No packet format is public, so its efficiency is assumed, and what HCCL attains is fitted.
role: peer
rate: {value: 196 GB/s, standing: derived, source: "392 GB/s for a package of two dies"}
efficiency: {value: 0.8, standing: assumed, source: "as HCCS"}
latency: {value: 1.2 us, standing: assumed, source: "unverified"}
transport:
  standing: fitted
  source: the runs listed in docs/accuracy.md
  efficiency: {value: 0.7, prior: 0.8}
