format: 1
name: pcie-h200-nvl
title: 8 H200 NVL on two 4-way NVLink bridges, otherwise as pcie-gen5
extends: pcie-gen5
standing: assumed
source: a typical two-socket server, not one product
note: Between bridges NCCL goes through host memory. For 2-way bridges, extend pcie-h100-bridged.
accelerator: h200-nvl
tiers:
  root: none
  sockets: {peer_access: off}
  bridge:
    topology: mesh
    size: 4
    link: nvlink4
    links: {value: 18, standing: assumed, source: "unverified; 450 GB/s a GPU on NVIDIA's H200 page, as others quote it"}
evidence:
  standing: derived
  source: the timings that the database was fitted to
  basis: extrapolated
