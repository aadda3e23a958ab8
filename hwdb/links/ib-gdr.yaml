format: 1
title: InfiniBand GDR, 1600 Gb/s (projected)
extends: ib-xdr
standing: assumed
source: projected from the roadmap; no such hardware exists
signalling: 425 Gb/s
