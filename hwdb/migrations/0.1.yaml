# What a calibration from Flitwise 0.1 needs in order to keep its predictions. Such a file records
# no version, and holds corrections to the formulas and the stock values of 0.1.
# - A new key goes under `neutral` and its kind (system, accelerator, library, protocol, algorithm,
#   tier or link), with the value that gives the old formula.
# - A changed stock value that 0.1 had not fitted goes under the file that sets it or once did, with
#   its old value: `links/pcie4: {latency: 0.45 us}`.
# The value `default` unsets a key. tests/abi/check_migration.sh finds the lines that are missing.
format: 1
neutral:
  library: {tree_rate: default, balanced_trees: default, fp8_ring_ranks: default, nvls_shard_ranks: default,
            interval.low: default, interval.network_low: default, interval.reach: default,
            drives_nics: default}
  protocol: {through_root: default}
  algorithm: {network_protocols: default, simple_step_scale: default}
  tier: {rack_follows_nics: on}
  link: {staging.rate: default, transport.lone_efficiency: default, needs_proxy: default}
libraries/nccl:
  tree.base: default
  tree.overlap: default
  send.rate_scale: default
  send.step_scale: default
  send.network_step_scale: default
systems/pcie-a100-bridged: {root.peer_access: default, sockets.peer_access: default}
systems/pcie-h100-bridged: {root.peer_access: default, sockets.peer_access: default}
