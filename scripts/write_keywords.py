#!/usr/bin/env python3
"""Prints python/flitwise/keywords.py from the rows of lib/fields.h, for type checkers and editors.

It reads the rows from the installed package, so run `pip install .` first.
"""

from flitwise import _core

HEADER = '''"""The optional keywords of a query and of a plan. None stands for the default.

scripts/write_keywords.py writes this file from lib/fields.h.
"""

from collections.abc import Sequence
from typing import Any, TypedDict

import numpy as np
from numpy.typing import ArrayLike

Count = int | np.integer[Any]'''

# By the placeholder that stands for the value in a flag's help. Any other is a word or a text.
TYPES = {
    "N": "Count",
    "RANK": "Count",
    "RATIO": "float",
    "PRICE": "float",
    "TIME": "float | str",
    "SIZE": "float",
    "XxYxZ": "Sequence[int]",
    "": "bool",
    "STATE": "bool | str",
    "STAGE": "Count | str",
}


def typed_dict(class_name: str, table: str, takes_arrays: bool = False) -> str:
    lines = [f"class {class_name}(TypedDict, total=False):"]
    for name, placeholder, help_text, default in _core.keywords()[table]:
        type_name = "object" if name == "datatype" else TYPES.get(placeholder, "str")
        if takes_arrays:
            lines.append(f"    {name}: {type_name if name == 'slice' else 'ArrayLike'} | None")
        else:
            note = f"{help_text} ({default})" if default else help_text
            line = f"    {name}: {type_name} | None  # {note}"
            lines.append(
                line if len(line) <= 100 else f"    # {note}\n    {name}: {type_name} | None"
            )
    return "\n".join(lines)


if __name__ == "__main__":
    print(
        HEADER,
        typed_dict("QueryKeywords", "query"),
        typed_dict("ArrayQueryKeywords", "query", takes_arrays=True),
        typed_dict("JobOptions", "job"),
        typed_dict("GivenLayout", "layout"),
        typed_dict("ServiceOptions", "service"),
        typed_dict("GivenDeployment", "deployment"),
        sep="\n\n\n",
    )
