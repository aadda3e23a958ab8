format: 1
title: NVLink bridge between two A100 or H100 PCIe cards, whole
extends: nvlink3
standing: published
source: https://www.aiminingco.com/gpu/h100-nvl/specs
note: Published for the H100 NVL; unverified for the A100 PCIe and H100 PCIe.
lanes: {value: 48, standing: derived, source: "12 links of 4 lanes"}
rate: {value: 300 GB/s, standing: assumed, source: "as the H100 NVL"}
