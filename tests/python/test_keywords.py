"""The typed keywords follow the library's tables of fields."""

import re
from dataclasses import fields
from pathlib import Path
from typing import get_args, get_type_hints

import pytest

import flitwise
from flitwise import options

FIELDS_H = (Path(__file__).parents[2] / "lib/fields.h").read_text()
TYPES = {"WORD": str, "COUNT": int, "RANK": int, "RATIO": float, "TIME": float, "SWITCH": bool}


def optional_fields(table):
    """Each field's name, and its kind."""
    rows = FIELDS_H.split(f"#define {table}_FIELDS(ROW)")[1].split("\n\n")[0]
    return dict(re.findall(r"ROW\(\w+, (\w+), AS_(\w+)(?!.*is_required)", rows))


@pytest.mark.parametrize(
    ("table", "typed"),
    [
        ("QUERY", options.Options),
        ("JOB", options.JobOptions),
        ("LAYOUT", options.GivenLayout),
        ("SERVICE", options.ServiceOptions),
        ("DEPLOYMENT", options.GivenDeployment),
    ],
)
def test_the_typed_keywords_are_those_of_the_tables(table, typed):
    hints = get_type_hints(typed)
    kinds = optional_fields(table)
    assert hints.keys() - {"mesh", "dimension", "accelerators", "rank_list"} == kinds.keys()
    for name, kind in kinds.items():
        assert kind not in TYPES or {TYPES[kind], object} & set(get_args(hints[name])), name


def test_an_array_of_queries_has_the_keywords_of_one():
    assert options.ArrayOptions.__annotations__.keys() == options.Options.__annotations__.keys()


def test_a_layout_has_every_field_that_can_be_given():
    assert optional_fields("LAYOUT").keys() <= {field.name for field in fields(flitwise.Layout)}
