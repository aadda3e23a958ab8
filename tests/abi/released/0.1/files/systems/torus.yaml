extends: tpu-v5p
tiers:
  ici: {shape: 8x8x16, cube: 4, twist: true}
  network: none
