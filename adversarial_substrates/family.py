"""A user's own family of substrates, and the way from any subject to the substrate that it stands for."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from hypothesis import strategies as st

from adversarial_substrates import describe
from adversarial_substrates.build import build
from adversarial_substrates.member import Member, Subject, plain
from law_core._support.errors import InvalidInput, blaming
from law_core.checks.study import Study
from law_core.model import arguments
from law_core.model.substrate import Substrate


@dataclass(frozen=True, eq=False)
class Family:
    """Your own simulator as something to search: a function from parameters to a substrate, and their strategy.

    `shadowlaw hunt --strategy` and `claim_checks(specs=...)` take one. Every substrate that they try, when guiding and
    shrinking too, comes out of the strategy. A find is saved as the family's name and the parameters, with no code.

    Parameters
    ----------
    name : str
        One line of text. Saved finds know their family by it.
    make : callable
        Takes the parameters as keyword arguments and returns a `Substrate`, the same one for the same parameters.
    parameters : dict of strategies, or a strategy of dicts
        The second form allows filters, and parameters that depend on each other. The values must be plain data:
        numbers, text, True, False, None, lists and dicts. A tuple reaches `make` as a list.

    Raises
    ------
    InvalidInput
        If an argument is wrong.

    Examples
    --------
    >>> from hypothesis import strategies as st
    >>> from law_core import Substrate
    >>> def drift(gain, k):
    ...     return Substrate("drift", lambda units: (gain * units.x_c + units.spread)[:, None], x_c=(-1, 1), k=k)
    >>> drifts = Family("drifts", drift, {"gain": st.floats(0.5, 2), "k": st.integers(4, 64)})
    >>> drifts.member(gain=1.5, k=16).save("find.json")
    >>> drifts.load("find.json").k
    16
    """

    name: str
    make: Callable[..., Substrate]
    parameters: st.SearchStrategy[Any] | Mapping[str, st.SearchStrategy[Any]]
    # The same function from a second run of its file, which shows up constants that are drawn afresh on each import.
    _make_again: Callable[..., Substrate] | None = field(default=None, kw_only=True, repr=False)

    def __post_init__(self) -> None:
        arguments.name(self.name)
        if not callable(self.make):
            raise InvalidInput(f"{self.name}: make={self.make!r}. Give a function from the parameters to a Substrate.")
        parts = self.parameters.values() if isinstance(self.parameters, Mapping) else [self.parameters]
        if not all(isinstance(part, st.SearchStrategy) for part in parts):
            raise InvalidInput(
                f"{self.name}: give the parameters as a dict of Hypothesis strategies, or as one strategy of dicts. "
                "A fixed value is st.just(value)."
            )

    @classmethod
    def of(cls, given: "Family | Substrate") -> "Family":
        """A plain substrate is a family of one, with no parameters."""
        if isinstance(given, Substrate):
            return cls(given.name, lambda: given, {})
        if not isinstance(given, Family):
            raise InvalidInput(f"{given!r} is neither a Family nor a Substrate.")
        return given

    def compared_with(self, again: "Family") -> "Family":
        return replace(self, _make_again=again.make)

    @property
    def strategy(self) -> st.SearchStrategy[Any]:
        return st.fixed_dictionaries(dict(self.parameters)) if isinstance(self.parameters, Mapping) else self.parameters

    def member(self, /, **parameters: Any) -> Member:
        """The member with these parameters, to `save` or to give to `@example`. The strategy is not consulted."""
        return Member(family=self.name, parameters=plain(parameters))

    def load(self, path: str | Path) -> Substrate:
        """The substrate of a saved find or open case, for `check` and `law_checks`."""
        return substrate_of(Member.load(path), [self])

    def build(self, member: Member) -> Substrate:
        """Made twice, since a find that its parameters do not fix could never be replayed. Vetted as `check` does."""
        first, second = (self._made(make, member) for make in (self.make, self._make_again or self.make))
        if Study(first).identity != Study(second).identity:
            raise InvalidInput(
                f"{self.name}: the same parameters gave two different substrates, so its function or its module uses "
                "unseeded randomness. Draw its constants from np.random.default_rng(SEED)."
            )
        return first

    def _made(self, make: Callable[..., Substrate], member: Member) -> Substrate:
        with blaming(describe.formula(member)):
            made = make(**plain(member.parameters))
        if not isinstance(made, Substrate):
            raise InvalidInput(f"{describe.formula(member)} returned a {type(made).__name__}. Return a Substrate.")
        # A ledger knows its counterexamples by name.
        return replace(made, name=member.name, description=made.description or describe.sentence(member))


def substrate_of(subject: Subject, families: Iterable[Family] = ()) -> Substrate:
    """A spec is all that its substrate needs. A member's code must be among the `families`."""
    if not isinstance(subject, Member):
        return build(subject)
    given = {family.name: family for family in families}
    if subject.family not in given:
        others = f", but only that of {', '.join(map(repr, given))}" if given else ""
        raise InvalidInput(
            f"{subject.name} holds parameters for {subject.family!r}, whose code was not given{others}. "
            "Give a command --family file.py:name, or give claim_checks families=[...]."
        )
    return given[subject.family].build(subject)
