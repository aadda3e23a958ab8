format: 1
title: RCCL on MI350 and MI355
extends: rccl
standing: fitted
source: the runs listed in docs/accuracy.md
generation: {value: cdna4, standing: assumed, source: by definition}
launch: 3.58 us
link_efficiency: 0.971
