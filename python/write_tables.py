"""write_tables.py MODEL_H RECORDS_PY OUTPUT: writes the extension's tables, during the build.

A struct's table has a row for each of its members that its class in records.py also has.
"""

import re
import runpy
import sys
from dataclasses import fields
from pathlib import Path

# The class that each struct of model.h goes into. A prediction has none, and shows every member.
CLASSES = {
    "prediction": None,
    "link": "Link",
    "tier": "Tier",
    "parameter": "Parameter",
    "placement": "Placement",
    "candidate": "Candidate",
    "shape": "Shape",
    "collective": "Collective",
    "upgrade": "Upgrade",
    "layout": "Layout",
    "step": "Layout",
    "deployment": "Deployment",
    "serving": "Deployment",
}


def row(struct: str, c_type: str, member: str, length: str) -> str:
    """A member's kind follows from its type, or for an array from the macro for its length."""
    kind, vocabulary = c_type.upper(), "0"
    if member == "limiting_tier":
        kind = "TIER"
    elif length:
        kind = "CHARS" if c_type == "char" else length.replace("MODEL_MAX_", "EACH_OF_")
    elif c_type.startswith("model_"):
        kind, vocabulary = "WORD", kind.replace("MODEL_", "MODEL_WORDS_")
    return f'    {{"{member}", offsetof(model_{struct}, {member}), FIELD_{kind}, {vocabulary}}},\n'


def table(header: str, struct: str, record: type | None) -> str:
    body = header.split(f"typedef struct model_{struct} {{")[1].split("}")[0]
    members = re.findall(r"(\w+) \*?(?!size;|reserved)(\w+)(?:\[(\w+)\])?;", body)
    if record:
        members = [each for each in members if each[1] in {field.name for field in fields(record)}]
    rows = "".join(row(struct, *member) for member in members)
    return f"static const field {struct}_table[] = {{\n{rows}    {{0}},\n}};\n"


if __name__ == "__main__":
    header = re.sub(r"/\*.*?\*/", "", Path(sys.argv[1]).read_text("utf-8"), flags=re.DOTALL)
    records = runpy.run_path(sys.argv[2])
    tables = [table(header, struct, records.get(name or "")) for struct, name in CLASSES.items()]
    Path(sys.argv[3]).write_text("".join(tables))
