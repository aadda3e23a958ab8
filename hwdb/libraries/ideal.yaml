format: 1
title: No software costs at all, which gives the textbook figures
standing: assumed
source: by definition
pays_transport: false
protocols: {simple: on}
algorithms: {ring: on, torus: on, exchange: on, send: on}
