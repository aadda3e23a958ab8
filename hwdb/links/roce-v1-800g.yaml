format: 1
title: RoCE v1 on 800G Ethernet
extends: roce-800g
standing: derived
source: torvalds/linux:include/rdma/ib_pack.h
port: {value: other, standing: assumed, source: by definition}
header: 94 B # a GRH of 40 in place of IPv4 and UDP
