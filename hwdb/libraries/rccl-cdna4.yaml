format: 1
title: RCCL on MI350 and MI355
extends: rccl
standing: fitted
source: the runs listed in docs/accuracy.md
launch: 4 us
link_efficiency: 0.9
simple:
  step: 3 us
