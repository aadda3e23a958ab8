format: 1
title: PCIe Gen6 x16 in flit mode; set `lanes` for another width
extends: pcie5
standing: published
source: https://muditbhargava66.github.io/notes/Electronics/Verification/📟-PCIe/4.-Gen6-vs-Legacy-PCIe
signalling: 64 GT/s
encoding: 1
frame: 256 B
frame_payload: 236 B # the rest is link layer 6, CRC 8 and FEC 6
header: {value: 16 B, standing: assumed, source: "unverified; the flit now does the framing"}
