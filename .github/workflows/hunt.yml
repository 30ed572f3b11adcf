name: nightly hunt

on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  hunt:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    env:
      MINUTES: "45"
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
      # With no --seed, each night searches new ground.
      # Cancelling signals only the step's own process, so the hunt takes the shell's place and can stop in good order.
      - name: Hunt
        run: exec shadowlaw hunt --minutes "$MINUTES" --out hunt --json out/report.json
      - name: Summary
        if: ${{ !cancelled() }}
        run: python -m falsifiers.harness.report.markdown out/report.json >> "$GITHUB_STEP_SUMMARY"
      # A cancelled hunt has finds too.
      - uses: actions/upload-artifact@v7
        if: always()
        with:
          name: hunt-${{ github.run_attempt }}
          path: hunt/
