name: Test and publish

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  # Every check, with the pinned versions that ran the notebooks.
  book:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
          cache: pip
          cache-dependency-path: requirements.txt
      - run: .ci/run
      - uses: actions/upload-pages-artifact@v5
        with:
          path: _build/html

  # The library alone, as users install it: at its lower bounds, and with the newest releases.
  library:
    runs-on: ${{ matrix.os }}
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-latest, python: "3.11", resolution: lowest-direct }
          - { os: ubuntu-latest, python: "3.14", resolution: highest }
          - { os: macos-latest, python: "3.13", resolution: highest }
          - { os: windows-latest, python: "3.12", resolution: highest }
    env:
      UV_SYSTEM_PYTHON: 1
      MPLBACKEND: agg
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: ${{ matrix.python }}
      - run: python -m pip install uv
      - run: uv pip install --resolution ${{ matrix.resolution }} --editable ".[sklearn,dask]"
      - run: uv pip install --group test
      - run: >-
          python -m pytest lagtools tests --numprocesses auto
          --ignore tests/book/test_edits.py
          --ignore tests/book/test_notebooks.py
          --ignore tests/book/test_own_data.py

  # In the repository's settings, the source of Pages must be "GitHub Actions".
  publish:
    if: github.event_name == 'push'
    needs: [book, library]
    runs-on: ubuntu-latest
    concurrency: pages
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@v5
