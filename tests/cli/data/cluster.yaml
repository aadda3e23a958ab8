format: 1
name: cluster
extends: dgx-h100
title: Half the uplinks
tiers:
  network: {rack: 2, oversubscription: 2}
