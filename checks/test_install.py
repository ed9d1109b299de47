"""Install the package as a user would, away from the checkout: `make wheel-check`."""

import json
import os
import subprocess
import sys
import venv
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent

INSTALLATION_ASSERTIONS = """
import importlib.util, pathlib, sys
import lagtools

assert pathlib.Path(lagtools.__file__).resolve().is_relative_to(pathlib.Path(sys.prefix).resolve())
assert not any(map(importlib.util.find_spec, ["IPython", "sphinx", "sklearn", "pytest"]))
assert len(lagtools.datasets.laser()) == 10_093
assert lagtools.datasets.haxby().bold.shape == (1452, 40, 20)
"""


def run_command(*command, cwd):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    subprocess.run(command, cwd=cwd, env=environment | {"MPLBACKEND": "agg"}, check=True)


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    output_directory = tmp_path_factory.mktemp("dist")
    run_command(
        sys.executable, "-m", "build", "--outdir", output_directory, ROOT, cwd=output_directory
    )
    return next(output_directory.glob("*.whl"))


def test_wheel_contains_exactly_the_library_and_the_data(wheel):
    library_paths = [*ROOT.glob("lagtools/**/*.py"), ROOT / "lagtools/py.typed"]
    expected = {path.relative_to(ROOT).as_posix() for path in library_paths}
    expected |= {f"lagtools/data/{path.name}" for path in ROOT.glob("data/*.*")}
    with zipfile.ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if ".dist-info/" not in name} == expected


def test_welcome_example_runs_from_the_installed_wheel(wheel, tmp_path):
    cells = json.loads((ROOT / "book/welcome.ipynb").read_text(encoding="utf-8"))["cells"]
    example = [
        "".join(cell["source"]) for cell in cells if "example" in cell["metadata"].get("tags", [])
    ]
    assert example, "No cell of welcome.ipynb is tagged 'example'."
    (tmp_path / "example.py").write_text(
        "\n".join([*example, INSTALLATION_ASSERTIONS]), encoding="utf-8"
    )

    venv.create(tmp_path / "env", with_pip=True)
    python = tmp_path / "env" / ("Scripts" if os.name == "nt" else "bin") / "python"
    # Constraints pin the versions, but install only what the wheel requires.
    constraints = ROOT / "requirements.txt"
    run_command(
        python,
        "-m",
        "pip",
        "install",
        "--quiet",
        "--no-compile",
        "-c",
        constraints,
        wheel,
        cwd=tmp_path,
    )
    run_command(python, "example.py", cwd=tmp_path)
