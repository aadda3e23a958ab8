# H100 nodes like the preset's, but with four 200G RoCE NICs each and Ethernet's default MTU.
format: 1
title: HGX H100 with 4 x 200G RoCE
extends: hgx-h100-roce
tiers:
  network:
    nics: 4
    link: {extends: roce-200g, mtu: 1024 B}
