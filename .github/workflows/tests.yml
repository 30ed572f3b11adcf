name: tests

on: [push, pull_request]

permissions:
  contents: read

jobs:
  quick:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    defaults:
      run:
        # The manual's commands are for a POSIX shell, and on Windows this puts one on the path.
        shell: bash
    env:
      PYTHONUTF8: "1"
    steps:
      # Stored samples are compared byte for byte.
      - name: Keep line endings
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
          cache: pip
      - name: Install
        run: pip install -c constraints.txt -e '.[test]'
      - name: Quick tests
        run: pytest -n auto tests
