format: 1
title: TPU v2 ICI
extends: ici-v5p
rate: {value: 62 GB/s, standing: derived, source: "15.9 Tb/s of bisection over 32 links; chenzomi12/AISystem:02Hardware/05Abroad/07TPU3.md"}
