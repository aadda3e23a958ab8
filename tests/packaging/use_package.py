"""use_package.py CHECKOUT: does each main job with an installed package."""

import importlib.resources
import sys
from pathlib import Path

import flitwise

checkout = Path(sys.argv[1])
model = checkout / "examples" / "plan" / "llama3.1-70b.json"
log = checkout / "tests" / "calibrate" / "logs" / "nccl_tests.txt"
system = flitwise.System("dgx-h100")

assert importlib.resources.files(flitwise).joinpath("py.typed").is_file()
assert 0.001 < system.predict("all_reduce", ranks=64, bytes=1 << 30).time_s < 0.01
assert system.predict(["all_reduce", "alltoall"], 64, [[1e6], [1e9]]).time_s.shape == (2, 2)
assert system.plan(model, gpus=64, global_batch=128, seq=8192)[0].fits
assert system.serve(model, gpus=8, input_tokens=1000, output_tokens=200)[0].fits
assert [row.op for row in flitwise.read_timings(log)] == 3 * ["all_reduce"]
assert flitwise.check(log).verdict in ("healthy", "degraded")
