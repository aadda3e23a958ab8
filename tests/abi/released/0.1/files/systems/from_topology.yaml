format: 1
extends: pcie-gen4
title: Nodes of 4 x a100-pcie, based on pcie-gen4
source: "the topology in nvidia_smi_pcie.txt, ibstat.txt"
per_node: 4
tiers:
  root: none
  switch: {topology: switch, link: pcie4, size: 2}
  sockets: {topology: tree, size: 4}
  network: {link: roce-200g}
note: |-
  Assumed, since the topology does not show it:
  - the base is pcie-gen4, with the accelerator a100-pcie
  - the GPUs' slots are pcie4
  - the GPUs have peer access over PCIe; if not, as on GeForce cards, set peer_access: off in each tier
  - active ports of another kind or rate (1) carry no collectives
  - ports that are down (1) are meant to be
  - the Ethernet ports carry RoCE v2
  - the MTU is 4096 B; ibv_devinfo shows it
  - each NIC's slot is as in the base
  - GPUDirect, rails, oversubscription and routing are as in the base
