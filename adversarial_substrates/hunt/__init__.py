"""The hunt: a guided, resumable search for substrates that break claims, on one machine or a cluster.

The `controller` hands `jobs` to `workers`, which draw substrates from a strategy or take them from the `guide` or from
`relaxing`, and judge them. The rows that come back are logged in the `folder` and added up in `results`.
"""

from adversarial_substrates.hunt.controller import ClaimState, HuntBudget, HuntController
from adversarial_substrates.hunt.folder import (
    FIND_FOLDERS,
    LOG,
    REPORT,
    SETTINGS,
    Folder,
    HuntSettings,
    open_folder,
    open_unfinished,
)
from adversarial_substrates.hunt.jobs import SearchProblem
from adversarial_substrates.hunt.results import CONFIDENCE, FAILURES, LogRow, Tally, distinct
from adversarial_substrates.hunt.workers import dask_pool, local_pool

__all__ = [
    "CONFIDENCE",
    "FAILURES",
    "FIND_FOLDERS",
    "LOG",
    "REPORT",
    "SETTINGS",
    "ClaimState",
    "Folder",
    "HuntBudget",
    "HuntController",
    "HuntSettings",
    "LogRow",
    "SearchProblem",
    "Tally",
    "dask_pool",
    "distinct",
    "local_pool",
    "open_folder",
    "open_unfinished",
]
