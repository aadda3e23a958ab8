#!/usr/bin/env python3
"""check_reports.py CALIBRATE SHARED: `calibrate check` on public reports and logs, with no system.

SHARED holds reports/, samples/ and measurements/. Exits with 1 if a target is missed.
"""

import csv
import io
import json
import re
import shlex
import subprocess
import sys
from pathlib import Path
from typing import Any

MAX_FALSE_ALARMS = 0.05
Row = dict[str, str]


def output_of(*command: str) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout


def rows_of(text: str) -> list[Row]:
    return list(csv.DictReader(io.StringIO(text)))


def check(calibrate: str, *arguments: str) -> Any:
    printed = output_of(calibrate, "check", "--format", "json", *arguments)
    return json.loads(printed) if printed else {"verdict": "refused", "causes": []}


def is_right(calibrate: str, folder: Path, case: Row) -> bool:
    answer = check(calibrate, *shlex.split(case["arguments"]), str(folder))
    if case["verdict"] == "normal":
        return bool(answer["verdict"] == "healthy")
    if answer["verdict"] != "degraded" or not answer["causes"]:
        return False
    first = answer["causes"][0]
    # A quoted line starts with its file's path, which must not help.
    text = " ".join([first["cause"], first["title"], first["detail"].replace(str(folder), "")])
    return re.search(case["cause_pattern"], text, re.IGNORECASE) is not None


def timing_key(row: Row) -> tuple[str, str, str, float]:
    return row["op"], row["ranks"], row["bytes"], round(float(row["time_us"]), 1)


def healthy_logs(calibrate: str, shared: Path) -> list[list[str]]:
    """The arguments for each log that has three timings, or all of its own, in the healthy runs."""
    healthy = {
        timing_key(row)
        for name in ("collectives.csv", "more.csv")
        for row in rows_of((shared / "measurements" / name).read_text())
    }
    facts = {row["file"]: row for row in rows_of((shared / "samples/expected.csv").read_text())}
    logs = []
    for path in sorted(shared.glob("samples/[nr]ccl-tests/*")):
        arguments = [str(path)]
        known = facts.get(f"{path.parent.name}/{path.name}")
        if known and not output_of(calibrate, "import", *arguments):
            arguments += [f"--{name}={known[name]}" for name in ("op", "ranks", "nodes")]
        rows = rows_of(output_of(calibrate, "import", *arguments))
        if rows and sum(timing_key(row) in healthy for row in rows) >= min(3, len(rows)):
            logs.append(arguments)
    return logs


def main(calibrate: str, shared: Path) -> int:
    expected = rows_of((shared / "reports/expected.csv").read_text())
    cases = [case for case in expected if case["command"] == "check"]
    wrong = [c["case"] for c in cases if not is_right(calibrate, shared / "reports" / c["case"], c)]
    print(f"Reports answered wrongly: {len(wrong)} of {len(cases)}", *wrong)
    logs = healthy_logs(calibrate, shared)
    flagged = [Path(log[0]).name for log in logs if check(calibrate, *log)["verdict"] == "degraded"]
    print(f"Healthy logs called degraded: {len(flagged)} of {len(logs)}", *flagged)
    return int(bool(wrong) or len(flagged) > MAX_FALSE_ALARMS * len(logs))


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    sys.exit(main(sys.argv[1], Path(sys.argv[2])))
