"""What the law tests of one pytest process share: the options, the ledger and the stores."""

from contextlib import suppress
from functools import cached_property
from pathlib import Path

import pytest

from adversarial_substrates.family import Family
from adversarial_substrates.ledger import Ledger
from falsifiers.harness.plugin import state
from falsifiers.harness.report.files import require_report_paths
from law_core._support import limits
from law_core._support.errors import InvalidInput, whole_number
from law_core._support.store import Store, state_folder
from law_core._support.streams import seed_from, spawned
from law_core.checks.records import Record
from law_core.checks.study import Study
from law_core.model.substrate import Substrate
from law_core.paper.slate import slate_study


class LawSession:
    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self.deep: bool = config.option.law_profile == "deep"
        self.seed = _search_seed(config)
        # Under --pyargs pytest's root may be site-packages, where nothing must be written.
        self.root = config.rootpath if config.inipath and not config.option.pyargs else config.invocation_params.dir
        if folder := config.stash[state.RUN_FOLDER]:
            with suppress(OSError):
                folder.mkdir(mode=0o700, exist_ok=True)
        self.run = Store(folder)
        self.fits = self.run if config.option.law_no_cache else Store(state_folder(self.root) / "cache")
        self._studies: dict[str, Study] = {}
        # Those that any test was given, since a built-in claim's own test may have to replay a find in one.
        self.families: list[Family] = []

    @cached_property
    def ledger(self) -> Ledger:
        return Ledger.find(self.root, self.path("law_ledger"))

    def path(self, option: str) -> Path | None:
        """A file option, read from where pytest was started even if a test has changed directory."""
        given: Path | None = getattr(self._config.option, option)
        return self._config.invocation_params.dir / given if given else None

    def slate(self, leg: Substrate) -> Study:
        return self.share(slate_study(leg, self.fits, self.run))

    def share(self, study: Study) -> Study:
        """The one study of this name, so that its tests share what they measure and the report has one row."""
        name = study.substrate.name
        first = self._studies.setdefault(name, study)
        if any(getattr(first, part) != getattr(study, part) for part in ("substrate", "protocol", "receipt", "effort")):
            raise InvalidInput(
                f"two different substrates or protocols are checked under the name {name!r}. "
                "Give each its own name, for instance with dataclasses.replace(substrate, name=...)."
            )
        return first

    def publish(self, record: Record) -> None:
        self._config.stash[state.OUTBOX].append(record)


def _search_seed(config: pytest.Config) -> int:
    """`--law-seed` is for the searches alone, so it wins over the seed of all the Hypothesis tests."""
    if config.option.law_seed is not None:
        return whole_number("--law-seed", config.option.law_seed, 0, limits.MAX_SEED)
    # Hypothesis takes any text as a seed.
    given = str(config.getoption("hypothesis_seed", None) or 0)
    return int(given) if given.isdecimal() else seed_from(spawned(0, "hypothesis seed", given))


_SESSION = pytest.StashKey[LawSession]()


def law_session(config: pytest.Config | None = None) -> LawSession:
    if config is None and not state.ACTIVE:
        raise InvalidInput(
            "law tests need pytest with the shadowlaw plugin. If plugins are not loaded by themselves, "
            "add -p falsifiers.harness.plugin."
        )
    config = config or state.ACTIVE[-1]
    if _SESSION not in config.stash:
        config.stash[_SESSION] = LawSession(config)
    return config.stash[_SESSION]


def vet_options(config: pytest.Config) -> None:
    """Refuse a bad --law option before the run, whose report would otherwise be lost or replace a user's file."""
    try:
        law = law_session(config)
        _ = law.ledger
        require_report_paths([law.path("law_json"), law.path("law_html")])
    except InvalidInput as error:
        raise pytest.UsageError(str(error)) from None
