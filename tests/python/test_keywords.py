import subprocess
import sys
from dataclasses import fields
from pathlib import Path

import flitwise
from flitwise import _core

ROOT = Path(__file__).parents[2]


def test_the_typed_keywords_are_those_of_the_tables():
    written = subprocess.check_output(
        [sys.executable, ROOT / "scripts/write_keywords.py"], text=True
    )
    assert (ROOT / "python/flitwise/keywords.py").read_text() == written


def test_a_layout_has_every_field_that_can_be_given():
    given = {name for name, *_ in _core.keywords()["layout"]}
    assert given <= {field.name for field in fields(flitwise.Layout)}
