"""Lint the pages for what nbval accepts: unexecuted cells, unwanted output and broken links."""

import ast
import copy
import re
from functools import cache
from itertools import pairwise
from pathlib import Path
from urllib.parse import unquote, urlsplit

import nbformat
import pytest
import yaml
from markdown_it import MarkdownIt
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output

from lagtools.book import NOTICE
from tools import write_bibliography
from tools.book_extension import CORE_DIRECTORY, make_anchor, read_source_slice
from tools.execute_notebooks import adapt_to_jupyterlab

ROOT = Path(__file__).parents[2]
NOTEBOOKS = sorted((ROOT / "book").glob("*.ipynb"))
PAGES = [*NOTEBOOKS, *sorted((ROOT / "book").glob("*.md"))]
CORE_MODULES = sorted(CORE_DIRECTORY.glob("[!_]*.py"))
INTRODUCTIONS = {"welcome", "contributing"}  # may link to the glossary or bibliography
MAX_LINE_LENGTH = 72  # characters of code that fit the page

MATHS_PATTERN = re.compile(r"\$\$.*?\$\$|\$[^$\n]*\$", re.DOTALL)
MYST_PATTERN = re.compile(
    r"^\s*(`{3,}|~{3,}|:{3,})\s*\{|\{[a-z][\w:-]*\}`[^`\s]|^\([\w-]+\)=$", re.MULTILINE
)
FORBIDDEN_OUTPUT_PATTERNS = {
    "machine path": re.compile(
        r"(?<![\w.:/<])/(home|root|Users|tmp|work|usr|var|opt|mnt)/|\b[A-Z]:\\\w+\\|site-packages"
    ),
    "progress bar": re.compile(r"\d%\||\bit/s\]|\bs/it\]"),
    "truncated table": re.compile(r"\.\.\.</t[hd]>"),
    "notice in place of a sentence": re.compile(re.escape(NOTICE)),
}


def find_violations(cell):
    if cell.cell_type == "markdown":
        return ["MyST markup"] if MYST_PATTERN.search(MATHS_PATTERN.sub("", cell.source)) else []
    if cell.cell_type != "code":
        return ["raw cell"]
    violations = [] if cell.execution_count else ["not executed"]
    if re.search(r"nbval|raises-exception", cell.source + str(cell.metadata), re.IGNORECASE):
        violations.append("exempt from nbval")
    if any(isinstance(node, ast.Assert) for node in ast.walk(ast.parse(cell.source))):
        violations.append("assert")
    is_visible = not {"remove-input", "remove-cell"} & set(cell.metadata.get("tags", []))
    if is_visible and any(len(line) > MAX_LINE_LENGTH for line in cell.source.splitlines()):
        violations.append("line too long")
    options = cell.metadata.get("mystnb", {})
    caption = options.get("figure", {}).get("caption")
    alt_text = options.get("image", {}).get("alt")
    for output in cell.outputs:
        data = output.get("data", {})
        if output.output_type == "error" or output.get("name") == "stderr":
            violations.append("error or warning")
        if any(kind.startswith("image/") for kind in data) and not (caption and alt_text):
            violations.append("figure without caption and alt text")
        texts = [output.get("text", ""), *(data[kind] for kind in data if kind.startswith("text/"))]
        violations += [
            name
            for name, pattern in FORBIDDEN_OUTPUT_PATTERNS.items()
            if any(map(pattern.search, texts))
        ]
    return violations


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_notebook_is_executed_and_has_no_violations(path):
    cells = nbformat.read(path, as_version=4).cells
    violations = dict(enumerate(map(find_violations, cells)))
    assert {index: names for index, names in violations.items() if names} == {}
    execution_counts = [cell.execution_count for cell in cells if cell.cell_type == "code"]
    assert execution_counts == list(range(1, len(execution_counts) + 1)), (
        "not run once from top to bottom"
    )
    assert adapt_to_jupyterlab(copy.deepcopy(cells)) == cells, "not run by `make notebooks`"


def test_adapt_to_jupyterlab_replaces_an_outdated_caption():
    figure = new_code_cell("x", metadata={"mystnb": {"figure": {"caption": "Old."}}})
    cells = adapt_to_jupyterlab([figure, new_markdown_cell("Text")])
    figure.metadata.mystnb.figure.caption = "New."
    assert [cell.source for cell in adapt_to_jupyterlab(cells)] == [
        "x",
        "> **Figure.** New.",
        "Text",
    ]


@cache
def parse_markdown(path):
    """Return the Markdown tokens of a page, including those of its cells' outputs."""
    if path.suffix == ".md":
        return MarkdownIt().parse(path.read_text(encoding="utf-8"))
    texts = []
    for cell in nbformat.read(path, as_version=4).cells:
        texts += [cell.source] if cell.cell_type == "markdown" else []
        texts += [out.get("data", {}).get("text/markdown", "") for out in cell.get("outputs", [])]
    return MarkdownIt().parse(MATHS_PATTERN.sub("", "\n\n".join(texts)))


def find_anchors(path):
    pairs = pairwise(parse_markdown(path))
    headings = (inline.children for token, inline in pairs if token.type == "heading_open")
    return {make_anchor("".join(part.content for part in heading)) for heading in headings}


def find_links(path):
    inline = (child for token in parse_markdown(path) for child in token.children or [])
    return [unquote(token.attrs["href"]) for token in inline if token.type == "link_open"]


def is_valid_link(link, path):
    url = urlsplit(link)
    target = path.parent / url.path if url.path else path
    if url.scheme or not target.is_file():
        return bool(url.scheme)
    if url.fragment:
        return url.fragment in find_anchors(target)
    return target.stem not in {"bibliography", "glossary"} or path.stem in INTRODUCTIONS


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.stem)
def test_page_has_no_broken_links(path):
    assert [link for link in find_links(path) if not is_valid_link(link, path)] == []


def test_is_valid_link_detects_broken_links(tmp_path):
    path = tmp_path / "page.md"
    valid_links = ["#The-x-test-(FPE)", "page.md#δ", "bibliography.md#key"]
    broken_links = ["#the-x-test-(fpe)", "absent.md", "bibliography.md", "bibliography.md#absent"]
    text = " ".join(f"[text]({link})" for link in valid_links + broken_links)
    path.write_text(f"# The `x` test (FPE)\n## δ\n{text}", encoding="utf-8")
    (tmp_path / "bibliography.md").write_text("### key", encoding="utf-8")
    assert [link for link in find_links(path) if not is_valid_link(link, path)] == broken_links


def test_bibliography_matches_the_bib_file():
    actual = (ROOT / "book/bibliography.md").read_text(encoding="utf-8")
    assert actual == write_bibliography.render_page(), "run tools/write_bibliography.py"


def test_toc_lists_every_page():
    toc = yaml.safe_load((ROOT / "_toc.yml").read_text(encoding="utf-8"))
    listed = [toc["root"], *(page["file"] for part in toc["parts"] for page in part["chapters"])]
    pages = [f"book/{path.stem}" for path in PAGES]
    assert sorted(listed) == sorted(pages)


@pytest.mark.parametrize("path", CORE_MODULES, ids=lambda path: path.stem)
def test_core_page_lists_every_line_of_the_module_once(path):
    page = (ROOT / "book/core.md").read_text(encoding="utf-8")
    name_ranges = re.findall(rf"{{core-source}} {re.escape(path.name)} (\S+)", page)
    listing = "\n".join(read_source_slice(path, name_range) for name_range in name_ranges)
    expected_lines = path.read_text(encoding="utf-8").splitlines()
    assert list(filter(None, listing.splitlines())) == list(filter(None, expected_lines))


def test_core_page_headings_name_the_definition_that_follows():
    page = (ROOT / "book/core.md").read_text(encoding="utf-8")
    headings = re.findall(r"^### (.+)", page, re.MULTILINE)
    assert headings == re.findall(r"{core-source} \S+ ([\w.]+):", page)
    assert len(set(headings)) == len(headings)


def test_read_source_slice_includes_decorators_and_raises_for_an_unknown_name():
    path = CORE_DIRECTORY / "forward.py"
    assert read_source_slice(path, "ERD:NG").startswith("@dataclass")
    with pytest.raises(ValueError, match=r"ERD\.absent is not defined"):
        read_source_slice(path, "ERD.absent:")


def make_cell_with_output(kind, **content):
    return new_code_cell("x", execution_count=1, outputs=[new_output(kind, **content)])


@pytest.mark.parametrize(
    ("expected", "cell"),
    [
        ("not executed", new_code_cell("x")),
        ("exempt from nbval", new_code_cell("# NBVAL_IGNORE_OUTPUT", execution_count=1)),
        ("error or warning", make_cell_with_output("error", ename="E", evalue="", traceback=[])),
        ("error or warning", make_cell_with_output("stream", name="stderr", text="Careful")),
        (
            "figure without caption and alt text",
            make_cell_with_output("display_data", data={"image/png": ""}),
        ),
        ("machine path", make_cell_with_output("stream", text="Saved to /home/reader/lags.csv")),
        ("machine path", make_cell_with_output("stream", text=r"C:\Users\reader\lags.csv")),
        ("progress bar", make_cell_with_output("stream", text=" 40%|████      | 4/10")),
        (
            "truncated table",
            make_cell_with_output("display_data", data={"text/html": "<td>...</td>"}),
        ),
        ("assert", new_code_cell("if x:\n    assert y", execution_count=1)),
        ("line too long", new_code_cell("x" * 73, execution_count=1)),
        (
            "notice in place of a sentence",
            make_cell_with_output("display_data", data={"text/markdown": NOTICE}),
        ),
        ("MyST markup", new_markdown_cell("```{note}\nText\n```")),
        ("MyST markup", new_markdown_cell("See {cite}`akaike1969`.")),
    ],
)
def test_find_violations_detects_each_kind(expected, cell):
    assert find_violations(cell) == [expected]
