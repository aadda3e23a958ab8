format: 1
title: Any other framework
note: It runs every layout, and has no constants of its own.
standing: assumed
source: all that Flitwise models
schedules: [1f1b]
