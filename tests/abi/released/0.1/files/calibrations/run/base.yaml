format: 1
extends: dgx-h100
name: dgx-h100-as-found
title: Nodes of 8 x h100-sxm, based on dgx-h100
source: "the topology in run.json"
note: |-
  Assumed, since the topology does not show it:
  - the base is dgx-h100, with the accelerator h100-sxm; these fit as well: aws-p5, hgx-h100-roce (choose with --base)
  - the GPUs' links are nvlink4, in a switch
  - NICs in a node: 8, since no active port is shown
  - the network's links are ib-ndr; ibstat or ibv_devinfo -v shows them
  - the MTU is 4096 B; ibv_devinfo shows it
  - each NIC's slot is as in the base
  - GPUDirect, rails, oversubscription and routing are as in the base
