# A three-level fat tree with thin uplinks. A ring leaves each rack once and hardly notices them;
# an all-to-all across racks does.
format: 1
title: DGX H100 in racks of 16 and pods of 64, oversubscribed
extends: dgx-h100
tiers:
  network:
    rack: 16 # nodes
    pod: 64
    oversubscription: "2:1"
    pod_oversubscription: "3:1"
