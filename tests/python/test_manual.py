"""The Python that the manual shows."""

import doctest
from pathlib import Path

import pytest


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_examples_give_what_is_shown(page):
    results = doctest.testfile(
        str(Path(__file__).parents[2] / page), module_relative=False, optionflags=doctest.ELLIPSIS
    )
    assert results.attempted > 0
    assert results.failed == 0
