name: Test

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

env:
  # The reference files are third parties', and are not in the repository.
  KARST_NO_REFERENCE_DATA: "1"

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        system: [windows-latest, macos-latest, ubuntu-latest]
        python: ["3.11", "3.13"] # Blender 4.5 and 5.2
    runs-on: ${{ matrix.system }}
    timeout-minutes: 75
    env:
      # Only the Linux runners have a graphics driver: Mesa's software one.
      TESTS: ${{ matrix.system != 'ubuntu-latest' && 'not graphics' || '' }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - name: Test
        shell: bash
        run: python tools/dev.py test -m "$TESTS"

  window:
    runs-on: ubuntu-latest
    # The windowed Blender is Debian's, and so are the keys that check its packages.
    container: python:3.13-bookworm
    timeout-minutes: 75
    steps:
      - uses: actions/checkout@v4
      - run: python tools/dev.py window

  lint:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - run: python tools/dev.py lint
