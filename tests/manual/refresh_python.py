"""Rewrites the output that each page shows in its pycon blocks, where it is no longer right."""

import doctest
import sys
from pathlib import Path


class Refresher(doctest.DocTestRunner):
    def __init__(self):
        super().__init__(optionflags=doctest.ELLIPSIS)
        self.changes = []

    def report_failure(self, out, test, example, got):
        start = example.lineno + example.source.count("\n")
        self.changes.append((slice(start, start + example.want.count("\n")), got))


for page in map(Path, sys.argv[1:]):
    text = page.read_text()
    refresher = Refresher()
    results = refresher.run(doctest.DocTestParser().get_doctest(text, {}, page.name, str(page), 0))
    if results.failed > len(refresher.changes):
        sys.exit(f"An example of {page} raised an exception")
    lines = text.splitlines(keepends=True)
    for shown, got in reversed(refresher.changes):
        lines[shown] = [got]
    page.write_text("".join(lines))
