format: 1
title: AWS EFA v3 (p5en), 200 Gb/s
extends: efa-v2
standing: published
source: stas00/ml-engineering:network/README.md
rate: 200 Gb/s
latency: {value: 7 us, standing: assumed, source: "as v2, scaled by the 35 us against 75 us in aws/aws-ofi-nccl:src/platform-aws.cpp"}
