format: 1
title: HCCS of Ascend 910B
standing: published
source: ArthurChiao/arthurchiao.github.io:_posts/2023-09-16-gpu-advanced-notes-2-zh.md
note: Not a vendor's figure. No packet format is public, so its efficiency is assumed.
role: peer
rate: 28 GB/s
efficiency: {value: 0.8, standing: assumed, source: "as other accelerator links under kernel traffic"}
latency: {value: 1 us, standing: assumed, source: "unverified"}
