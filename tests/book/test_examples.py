"""Each Python block on the Markdown pages runs alone, and prints what its last comment states."""

import re
from pathlib import Path

import pytest

BOOK_DIRECTORY = Path(__file__).parents[2] / "book"


def read_python_blocks(page_name):
    page = (BOOK_DIRECTORY / page_name).read_text(encoding="utf-8")
    return re.findall(r"^```python\n(.*?)^```", page, re.MULTILINE | re.DOTALL)


def assert_prints_last_comment(source, capsys):
    exec(source, {"__name__": "__main__"})
    _, _, expected = source.rpartition("  # ")
    assert capsys.readouterr().out == expected


def test_core_program_imports_only_the_core_and_prints_its_lags(capsys):
    (source,) = read_python_blocks("core.md")
    modules = re.findall(r"^(?:from|import) (\S+)", source, re.MULTILINE)
    assert modules == ["numpy", "lagtools.core"]
    assert_prints_last_comment(source, capsys)


@pytest.mark.parametrize("argument", ["model", "estimator", "method"])
def test_contributing_example_runs_through_select_lags(argument, capsys):
    blocks = read_python_blocks("contributing.md")
    (source,) = (block for block in blocks if re.search(rf"lt\.select_lags\(.*{argument}=", block))
    assert_prints_last_comment(source, capsys)
