format: 1
title: RCCL on MI350 and MI355
extends: rccl
standing: fitted
source: the runs listed in docs/accuracy.md
launch: 11.4 us
link_efficiency: 0.969
simple:
  step: 2.88 us
