format: 1
title: Die-to-die link of Ascend 910C
standing: assumed
source: unverified
note: No packet format is public, so its efficiency is assumed, and what HCCL attains is fitted.
role: peer
rate: 270 GB/s
efficiency: 0.8
latency: 0.3 us
transport:
  standing: fitted
  source: the runs listed in docs/accuracy.md
  efficiency: {value: 0.612, prior: 0.8}
