"""The packages are the architecture: imports follow the table, and private fields stay private."""

import ast
import sys
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
MAX_CORE_LINE_COUNT = 800

PREPROCESSING_DEPENDENCIES = {"core", "timeseries", "io", "models", "selection"}
LIBRARY = {*PREPROCESSING_DEPENDENCIES, "preprocessing", "inference", "forecasting", "results"}
ALLOWED_PACKAGES = {
    "core": set(),
    "timeseries": set(),
    "io": {"timeseries"},
    "models": {"core"},
    "selection": {"core", "models"},
    "preprocessing": PREPROCESSING_DEPENDENCIES,
    "inference": {*PREPROCESSING_DEPENDENCIES, "preprocessing"},
    "forecasting": {*PREPROCESSING_DEPENDENCIES, "preprocessing", "inference"},
    "results": LIBRARY,
    "api": LIBRARY,
    "datasets": {*LIBRARY, "api"},
    "published": {*LIBRARY, "api", "datasets"},
    "experiments": {*LIBRARY, "api", "datasets", "published"},
    "book": {*LIBRARY, "api", "datasets", "published"},
}
ALLOWED_LIBRARIES = {"core": {"numpy", "scipy"}, "timeseries": {"numpy", "pandas"}}
SOURCES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts): path.read_text("utf-8")
    for path in sorted((ROOT / "lagtools").rglob("*.py"))
    if path != ROOT / "lagtools" / "__init__.py"
}
TREES = {module: ast.parse(source) for module, source in SOURCES.items()}


def get_package(module):
    return module.split(".")[1]


def iterate_imported_names(module):
    """Yield the absolute name of everything imported, in functions and for type checking too."""
    for node in ast.walk(TREES[module]):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            parent = resolve_name("." * node.level + (node.module or ""), module.rpartition(".")[0])
            yield from (f"{parent}.{alias.name}" for alias in node.names)


def iterate_imported_modules(module):
    """Yield the library's own modules that `module` imports."""
    for name in iterate_imported_names(module):
        parent = name.rpartition(".")[0]
        options = (name, f"{name}.__init__", parent, f"{parent}.__init__")
        yield from [option for option in options if option in TREES][:1]


def count_code_lines(module):
    """Count the lines that are neither blank, nor comments, nor docstrings."""
    docstring_lines = set()
    for node in ast.walk(TREES[module]):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            docstring_lines.update(range(node.lineno, node.end_lineno + 1))
    lines = enumerate(map(str.strip, SOURCES[module].splitlines()), start=1)
    return sum(line[:1] not in ("", "#") for number, line in lines if number not in docstring_lines)


@pytest.mark.parametrize("module", TREES)
def test_imports_follow_the_table(module):
    package = get_package(module)
    names = [name for name in iterate_imported_names(module) if name.split(".")[0] == "lagtools"]
    assert "lagtools" not in names
    assert {get_package(name) for name in names} <= {package, *ALLOWED_PACKAGES[package]}


@pytest.mark.parametrize("package", ALLOWED_LIBRARIES)
def test_lowest_packages_import_only_their_libraries(package):
    modules = [module for module in TREES if get_package(module) == package]
    libraries = {name.split(".")[0] for each in modules for name in iterate_imported_names(each)}
    assert libraries - sys.stdlib_module_names - {"lagtools"} == ALLOWED_LIBRARIES[package]


def test_import_graph_has_no_cycle():
    graph = {module: set(iterate_imported_modules(module)) - {module} for module in TREES}
    assert len(list(TopologicalSorter(graph).static_order())) == len(TREES)


def test_core_stays_within_its_line_limit():
    core_modules = [module for module in TREES if get_package(module) == "core"]
    assert 0 < sum(map(count_code_lines, core_modules)) <= MAX_CORE_LINE_COUNT


@pytest.mark.parametrize("module", TREES)
def test_module_reads_no_private_field_of_another(module):
    nodes = list(ast.walk(TREES[module]))
    attributes = [node for node in nodes if isinstance(node, ast.Attribute)]
    own_names = {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
    own_names |= {node.id for node in nodes if isinstance(node, ast.Name)}
    own_names |= {node.attr for node in attributes if ast.unparse(node.value) == "self"}
    named_tuple_methods = {"_replace", "_asdict"}
    for node in attributes:
        if node.attr.startswith("_") and not node.attr.startswith("__"):
            assert node.attr in own_names | named_tuple_methods, ast.unparse(node)
