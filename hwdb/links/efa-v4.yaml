format: 1
title: AWS EFA v4 (p6), 400 Gb/s
extends: efa-v2
standing: published
source: stas00/ml-engineering:network/README.md
rate: 400 Gb/s
latency: {value: 7 us, standing: assumed, source: "as v2, scaled by the 35 us against 75 us in aws/aws-ofi-nccl:src/platform-aws.cpp"}
