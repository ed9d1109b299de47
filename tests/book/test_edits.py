"""Each chapter runs when the data in its `parameters` cell is replaced.

For one chapter: ``pytest tests/book/test_edits.py -k erd``. Add ``-s`` to print its output.
"""

import ast
import re
import symtable
from pathlib import Path

import matplotlib.pyplot as plt
import nbformat
import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

BOOK_DIRECTORY = Path(__file__).parents[2] / "book"
CHAPTERS_WITHOUT_PARAMETERS = {"comparison", "scorecard"}
CHAPTERS = [
    path
    for path in sorted(BOOK_DIRECTORY.glob("*.ipynb"))
    if path.stem not in CHAPTERS_WITHOUT_PARAMETERS
]
ZERO_PATTERN = re.compile(r"(?<![\w.,])0(?:\.0+)?(?![.,]?\d)")


def make_series_cases():
    noise = np.random.default_rng(0).normal(size=300)
    values = lfilter([1], [1, -0.6, 0, 0.3], noise)
    monthly_series = pd.Series(
        20 + values[:60], pd.date_range("2031-03", periods=60, freq="MS"), name="ppm"
    )
    return {
        "an array": {"series": values},
        "a list with no lags to find": {"series": noise[:120].tolist()},
        "60 months": {"series": monthly_series},
        "60 months in small units": {"series": monthly_series * 1e-6},
    }


def make_table_cases():
    rain, price, noise = np.random.default_rng(0).normal(size=(3, 400))
    sales = 50 + lfilter([0, 0, 2], [1, -0.5], rain) + lfilter([1], [1, -0.5], noise)
    columns = {"rain (mm)": rain, "units sold": sales, "price": price}
    table = pd.DataFrame(columns, pd.date_range("2031-03-05", periods=400))
    names = {"target": "units sold", "inputs": ["rain (mm)", "price"]}
    return {
        "a table": {"table": table, **names},
        "a table in small units": {"table": table * 1e-6, **names},
    }


def find_global_names(scope):
    """Return the global names that `scope` and its nested scopes read."""
    read = {s.get_name() for s in scope.get_symbols() if s.is_global() and s.is_referenced()}
    return read.union(*map(find_global_names, scope.get_children()))


def analyse_names(statement):
    """Return the names that `statement` binds, those that it mutates, and those that it reads."""
    source = ast.unparse(statement)
    scope = symtable.symtable(source, "cell", "exec")
    bound = {s.get_name() for s in scope.get_symbols() if s.is_assigned() or s.is_imported()}
    mutated = set(re.findall(r"(\w+)(?:[.\w]*(?:\[.*\])? [-+*/]?= |\.append\()", source))
    read = find_global_names(scope)
    if isinstance(statement, ast.For | ast.With):
        read -= bound  # loop and context variables
    return bound, mutated - bound, read


def find_dependencies(below, above):
    """Return the statements of the cells `above` that those `below` depend on."""
    required_names = set()
    dependencies = []
    for cells in (below, above):
        for statement in reversed(ast.parse("\n".join(cells)).body):
            bound, mutated, read = analyse_names(statement)
            if cells is above:
                if not required_names & (bound | mutated):
                    continue
                dependencies.insert(0, ast.unparse(statement))
            required_names = (required_names - bound) | read
    return dependencies


def convert_to_text(value):
    for method in ("_repr_markdown_", "_repr_html_"):
        text = getattr(value, method, lambda: None)()
        if text:
            return re.sub(r"(?s)<style.*?</style>|<[^>]*>", " ", text)
    return "" if value is None else repr(value)


def run_cell(source, namespace):
    """Execute `source` as a notebook cell: display its last value, and draw its figures."""
    tree = ast.parse(source)
    last_expression = tree.body.pop() if tree.body and isinstance(tree.body[-1], ast.Expr) else None
    try:
        exec(compile(tree, "cell", "exec"), namespace)
        if last_expression:
            value = eval(compile(ast.Expression(last_expression.value), "cell", "eval"), namespace)
            if not source.rstrip().endswith(";"):
                namespace["display"](value)
        for number in plt.get_fignums():
            plt.figure(number).draw_without_rendering()
    except Exception as error:
        error.add_note(f"In the cell:\n{source}")
        raise
    finally:
        plt.close("all")


@pytest.fixture
def notebook_environment(monkeypatch, tmp_path):
    """Yield the list that captures displayed text, and a notebook's initial namespace."""
    texts = []

    def display(*values):
        texts.extend(map(convert_to_text, values))

    monkeypatch.setattr("IPython.display.display", display)
    monkeypatch.chdir(tmp_path)
    with plt.rc_context(), pd.option_context("display.max_colwidth", None):
        yield texts, {"display": display, "print": display}


@pytest.mark.parametrize("path", CHAPTERS, ids=lambda path: path.stem)
def test_chapter_runs_on_other_data(path, notebook_environment):
    cells = [c for c in nbformat.read(path, as_version=4).cells if c.cell_type == "code"]
    cells = [c for c in cells if "solution" not in c.metadata.get("tags", [])]
    parameter_indices = [
        i for i, cell in enumerate(cells) if "parameters" in cell.metadata.get("tags", [])
    ]
    assert len(parameter_indices) == 1, "expected one cell tagged `parameters`"
    sources = [cell.source for cell in cells]
    above = sources[: parameter_indices[0]]
    parameters, *below = sources[parameter_indices[0] :]
    defined = set().union(
        *(analyse_names(statement)[0] for statement in ast.parse(parameters).body)
    )
    assert "series" in defined or defined >= {"table", "target", "inputs"}

    texts, namespace = notebook_environment
    for source in [*find_dependencies([parameters, *below], above), parameters]:
        run_cell(source, namespace)
    initial_namespace = namespace.copy()
    outputs = {}
    for case, data in (make_table_cases() if "table" in defined else make_series_cases()).items():
        print(f"\n===== {case} =====")
        texts.clear()
        namespace.clear()  # in place, because functions defined earlier reference it
        namespace.update(initial_namespace | data)
        for source in below:
            run_cell(source, namespace)
        outputs[case] = "\n".join(" ".join(text.split()) for text in texts if text)
        print(outputs[case])

    for case, output in outputs.items():
        assert not re.search(r"\bnan\b", output), f"the output contains NaN for {case}"
        unscaled_output = outputs[case.removesuffix(" in small units")]
        assert len(ZERO_PATTERN.findall(output)) <= len(ZERO_PATTERN.findall(unscaled_output)), (
            "small values round to 0"
        )
    assert len(set(outputs.values())) > 1, "the output does not depend on the data"


def test_find_dependencies_omits_unused_statements():
    above = [
        "import math\nslow = 1 / 0\nn = 2\nroots = {}",
        "for k in range(n):\n    roots[k] = math.sqrt(k)",
        "def first():\n    return roots[1]\nx = slow",
    ]
    namespace = {}
    exec("\n".join(find_dependencies(["x = first()", "x"], above)), namespace)
    assert namespace["first"]() == 1
