"""The reference covers every public name, and the README shows the book's own example."""

import doctest
import inspect
import json
import re
from pathlib import Path

import pytest

import lagtools as lt

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("name", lt.__all__)
def test_reference_lists_public_name_with_an_example(name):
    page = (ROOT / "book/api.md").read_text(encoding="utf-8")
    assert re.search(rf"^\.\. auto\w+:: (lagtools\.)?{name}\b", page, re.MULTILINE)
    member = getattr(lt, name)
    if not inspect.ismodule(member):
        assert ">>>" in member.__doc__


def test_return_value_table_lists_every_public_call():
    page = (ROOT / "book/api.md").read_text(encoding="utf-8")
    table = page.split("## What each call returns")[1].split("##")[0]
    calls = [name for name in lt.__all__ if inspect.isfunction(getattr(lt, name))]
    for result_class in (lt.Fit, lt.Selection):
        methods = (name for name, value in vars(result_class).items() if inspect.isfunction(value))
        calls += [f"{result_class.__name__}.{name}" for name in methods if not name.startswith("_")]
    assert [call for call in calls if not re.search(rf"lagtools\.{call}\b", table)] == []


def test_reference_doctest_passes():
    results = doctest.testfile(str(ROOT / "book/api.md"), module_relative=False, encoding="utf-8")
    assert results.attempted and not results.failed


def test_readme_contains_the_welcome_example():
    cells = json.loads((ROOT / "book/welcome.ipynb").read_text(encoding="utf-8"))["cells"]
    (example,) = (cell for cell in cells if "example" in cell["metadata"].get("tags", []))
    assert "".join(example["source"]) in (ROOT / "README.md").read_text(encoding="utf-8")
