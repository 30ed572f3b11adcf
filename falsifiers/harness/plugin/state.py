"""What the plugin's modules share: its markers, the runs in progress and the keys of pytest's stash."""

from pathlib import Path
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from law_core.checks.records import Record

MARKER = "shadowlaw_check"
PARTS = {
    "frozen": "the paper's slate under its frozen probes",
    "controls": "runs with a known answer",
    "ideal": "the paper's slate under the ideal reader",
    "falsifier": "the claims: searched, replayed and held against the paper's legs",
    "portfolio": "the paper's other systems",
}

# The configs of the runs in progress, innermost last: decorators need one before any fixture exists.
ACTIVE: list[pytest.Config] = []
# Where this run's processes share their cells; None if there is no temporary folder.
RUN_FOLDER = pytest.StashKey[Path | None]()
# The law tests in the modules that were read, selected or not. Node ids alone can repeat outside pytest's root.
DEFINED = pytest.StashKey[set[tuple[Path, str]]]()
# What the running test has published.
OUTBOX = pytest.StashKey[list["Record"]]()
