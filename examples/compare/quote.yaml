title: HGX B200 with two 200G RoCE NICs
extends: hgx-b200-roce
tiers:
  network:
    link: roce-200g
    nics: 2
    rack: 4 # nodes
    oversubscription: "2:1"
