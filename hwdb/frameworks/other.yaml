format: 1
title: Any other framework
note: It has every technique, and has no constants of its own.
standing: assumed
source: all that Flitwise models
schedules: [1f1b, zb-1p, zb-2p, zb-v, dualpipe, dualpipe-v]
zero: [0, 1, 2, 3]
recompute: [none, selective, full]
cp_exchanges: [ring, alltoall, allgather]
dispatches: [alltoall, fan_out]
refuses: [sharded_pipeline]
