format: 1
title: HGX H100 on RoCE, in racks of 4 nodes with half the uplinks
extends: hgx-h100-roce
tiers:
  network:
    rack: 4 # nodes
    oversubscription: "2:1"
