name: gate

on: [push, pull_request]

permissions:
  contents: read

jobs:
  gate:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
          cache: pip
      - name: Install
        run: pip install -c constraints.txt -e .
      # An entry is keyed by all that went into it, so an older cache is safe to start from.
      - uses: actions/cache/restore@v5
        with:
          path: .shadowlaw/cache
          key: fits-${{ runner.os }}-${{ hashFiles('constraints.txt') }}-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: fits-${{ runner.os }}-${{ hashFiles('constraints.txt') }}-
      - name: Gate
        run: pytest -n auto --pyargs falsifiers --junitxml=out/junit.xml --law-json=out/report.json --law-html=out/report.html
      - name: Summary
        if: ${{ !cancelled() }}
        run: python -m falsifiers.harness.report.markdown out/report.json >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/cache/save@v5
        if: ${{ !cancelled() }}
        with:
          path: .shadowlaw/cache
          key: fits-${{ runner.os }}-${{ hashFiles('constraints.txt') }}-${{ github.run_id }}-${{ github.run_attempt }}
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: gate-${{ github.run_attempt }}
          path: |
            out/
            .shadowlaw/finds/
          include-hidden-files: true
