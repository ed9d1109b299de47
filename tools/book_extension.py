"""The Sphinx customisations that `_config.yml` cannot express."""

import ast
import os
from pathlib import Path

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.util.docutils import SphinxDirective

CORE_DIRECTORY = Path(__file__).parents[1] / "lagtools" / "core"


def find_definition_index(source: str, qualified_name: str) -> int:
    """Return the index of the first line of a class, function or method, decorators included."""
    scope = ast.parse(source).body
    for name in qualified_name.split("."):
        definitions = {
            node.name: node for node in scope if isinstance(node, ast.ClassDef | ast.FunctionDef)
        }
        if name not in definitions:
            raise ValueError(f"{qualified_name} is not defined; the names are {list(definitions)}.")
        definition = definitions[name]
        scope = definition.body
    return min(node.lineno for node in [definition, *definition.decorator_list]) - 1


def read_source_slice(path: Path, name_range: str) -> str:
    """Return the lines of a module in `name_range`, which is "start:stop" as in a slice.

    Both are names of definitions. An empty one means the start or the end of the file.
    """
    source = path.read_text(encoding="utf-8")
    start_name, stop_name = name_range.split(":")
    start = find_definition_index(source, start_name) if start_name else None
    stop = find_definition_index(source, stop_name) if stop_name else None
    return "\n".join(source.splitlines()[start:stop]).rstrip()


class CoreSourceDirective(SphinxDirective):
    """``{core-source} forward.py ERD:NG`` lists that module from `ERD` to just before `NG`.

    Unlike `literalinclude` with `pyobject`, consecutive slices omit no constant or new function.
    """

    required_arguments = 2

    def run(self) -> list[nodes.Node]:
        file_name, name_range = self.arguments
        path = CORE_DIRECTORY / file_name
        self.env.note_dependency(str(path))
        try:
            code = read_source_slice(path, name_range)
        except ValueError as error:
            raise self.error(f"{file_name}: {error}") from error
        return [nodes.literal_block(code, code, language="python", classes=["core-source"])]


def make_anchor(heading: str) -> str:
    """Return JupyterLab's anchor for `heading`, so that one link works there and in the book."""
    return heading.replace(" ", "-")


def add_repository_buttons(app: Sphinx, config: Config) -> None:
    """Add the repository and Binder buttons, if GitHub Actions sets `GITHUB_REPOSITORY`."""
    repository = os.environ.get("GITHUB_REPOSITORY")
    if repository:
        config.html_theme_options.update(
            repository_url=f"{os.environ['GITHUB_SERVER_URL']}/{repository}",
            # The commit, so that Binder runs the chapter as the page shows it.
            repository_branch=os.environ["GITHUB_SHA"],
            use_repository_button=True,
            use_issues_button=True,
            launch_buttons={
                "binderhub_url": "https://mybinder.org",
                "notebook_interface": "jupyterlab",
            },
        )


def prevent_summary_split(
    app: Sphinx, object_type: str, name: str, member: object, options: object, lines: list[str]
) -> None:
    """Stop Napoleon from taking what precedes a colon in a first line for an attribute's type.

    It splits only the first line, so an empty comment is inserted there.
    """
    if object_type in {"attribute", "data", "property"} and lines:
        lines[:0] = ["..", ""]


def setup(app: Sphinx) -> dict[str, bool]:
    app.setup_extension("sphinx.ext.autodoc")
    app.add_directive("core-source", CoreSourceDirective)
    app.connect("config-inited", add_repository_buttons)
    app.connect("autodoc-process-docstring", prevent_summary_split, priority=400)  # before Napoleon
    return {"parallel_read_safe": True}
