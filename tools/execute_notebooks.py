"""Execute the notebooks named on the command line in place, and refresh the README's figure."""

import base64
import sys
from pathlib import Path

import nbclient
import nbformat
from nbformat import NotebookNode

HIDDEN_INPUT_TAGS = {"hide-input", "remove-input", "hide-cell"}
HIDDEN_OUTPUT_TAGS = {"hide-output", "hide-cell"}


def adapt_to_jupyterlab(cells: list[NotebookNode]) -> list[NotebookNode]:
    """Return `cells`, with their tags and captions converted to what JupyterLab displays.

    A caption becomes a Markdown cell that the book omits: an output would be lost when the
    reader runs the figure's cell.
    """
    adapted_cells = []
    for cell in cells:
        if "caption" in cell.metadata.get("tags", []):
            continue
        adapted_cells.append(cell)
        if cell.cell_type == "code":
            set_collapse_metadata(cell.metadata)
        caption = cell.metadata.get("mystnb", {}).get("figure", {}).get("caption")
        if caption:
            adapted_cells.append(
                nbformat.v4.new_markdown_cell(
                    f"> **Figure.** {caption}",
                    id=f"{cell.id}-caption"[-64:],
                    metadata={"tags": ["caption", "remove-cell"]},
                )
            )
    return adapted_cells


def set_collapse_metadata(metadata: NotebookNode) -> None:
    """Set JupyterLab's collapsed state and the book's toggle prompts from the cell's tags."""
    tags = set(metadata.get("tags", []))
    hidden = {
        "source_hidden": tags & HIDDEN_INPUT_TAGS,
        "outputs_hidden": tags & HIDDEN_OUTPUT_TAGS,
    }
    metadata.pop("jupyter", None)
    if any(hidden.values()):
        metadata["jupyter"] = {part: True for part in hidden if hidden[part]}
    if "solution" in tags:
        label = "answer" if "remove-input" in tags else "solution"
        prompts = {"code_prompt_show": f"Show the {label}", "code_prompt_hide": f"Hide the {label}"}
        metadata["mystnb"] = {**metadata.get("mystnb", {}), **prompts}


def execute_notebook(path: Path) -> None:
    """Execute the notebook at `path`, and overwrite it with the result."""
    notebook = nbformat.read(path, as_version=4)
    # The kernel writes its Python version here, which would differ from one machine to the next.
    metadata = notebook.metadata.copy()
    nbclient.execute(notebook, cwd=path.parent, record_timing=False, coalesce_streams=True)
    notebook.metadata = metadata
    notebook.cells = adapt_to_jupyterlab(notebook.cells)
    nbformat.write(notebook, path)
    if path.stem == "welcome":  # the README shows its figure
        outputs = (output for cell in notebook.cells for output in cell.get("outputs", []))
        mime_bundles = (output.get("data", {}) for output in outputs)
        image = next(bundle["image/png"] for bundle in mime_bundles if "image/png" in bundle)
        (path.parent / "_static" / "welcome.png").write_bytes(base64.b64decode(image))


if __name__ == "__main__":
    for name in sys.argv[1:]:
        print(name, flush=True)
        execute_notebook(Path(name))
