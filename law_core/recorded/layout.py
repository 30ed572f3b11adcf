"""Which column of a table plays which part."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from law_core.errors import InvalidInput

# Each part, and the name of its column unless another is given.
USUAL_NAMES = {"lam": "lambda", "x_c": "x_c", "x_d": "x_d", "ensemble": "ensemble", "group": "group"}
MOST_LISTED = 8


def flag(part: str) -> str:
    return f"--{USUAL_NAMES[part].replace('_', '-')}-column"


def plain(name: str) -> str:
    return "_".join(name.casefold().replace("-", " ").split())


def listed(names: Collection[str]) -> str:
    shown = ", ".join(repr(name[:60]) for name in list(names)[:MOST_LISTED])
    return shown + (f" and {len(names) - MOST_LISTED:,} more" if len(names) > MOST_LISTED else "")


@dataclass(frozen=True)
class Layout:
    """A column that is named here must exist. Names match whatever their case, and `X C` matches `x_c`."""

    lambda_column: str | None = None
    x_c_column: str | None = None
    x_d_column: str | None = None
    ensemble_column: str | None = None
    group_column: str | None = None
    ignore: Sequence[str] = ()

    def __post_init__(self) -> None:
        ignored = (
            self.ignore if isinstance(self.ignore, Iterable) and not isinstance(self.ignore, str) else [self.ignore]
        )
        object.__setattr__(self, "ignore", tuple(map(str, ignored)))

    def given(self, part: str) -> str | None:
        name = getattr(self, f"{USUAL_NAMES[part]}_column")
        return None if name is None else str(name)

    def name(self, part: str) -> str:
        return self.given(part) or USUAL_NAMES[part]

    def assign(self, names: Sequence[str]) -> tuple[dict[str, str], list[str]]:
        """The column of each part that the table has, and the feature columns."""
        given = {part: name for part in USUAL_NAMES if (name := self.given(part)) is not None}
        parts = {part: _require(name, names, flag(part)) for part, name in given.items()}
        if len(set(parts.values())) < len(parts) and not _only_ids_coincide(parts):
            raise InvalidInput(f"one column is given two parts: {listed(parts.values())}. Give each its own.")
        # To name a column as the group does not relieve it of its usual part.
        taken = {name for part, name in parts.items() if part != "group"}
        taken |= {_require(name, names, "--ignore") for name in self.ignore}
        free = [name for name in names if name not in taken]
        for part, usual in USUAL_NAMES.items():
            if part not in parts and (found := _find(usual, free)):
                parts[part] = found
        if "lam" not in parts:
            raise InvalidInput(
                f"there is no column 'lambda' among {listed(names)}. Name the spread's with {flag('lam')}."
            )
        if not parts.keys() & {"x_c", "x_d"}:
            raise InvalidInput(
                f"there is no column 'x_c' or 'x_d' among {listed(names)}. "
                f"Name a hidden variable's with {flag('x_c')} or {flag('x_d')}."
            )
        return parts, [name for name in free if name not in parts.values()]


def _only_ids_coincide(parts: dict[str, str]) -> bool:
    # Rows may well be grouped by their ensemble or by their x_c.
    others = [name for part, name in parts.items() if part != "group"]
    return len(set(others)) == len(others)


def _find(wanted: str, names: Sequence[str]) -> str | None:
    found = [name for name in names if name == wanted] or [name for name in names if plain(name) == plain(wanted)]
    if len(found) > 1:
        raise InvalidInput(f"the columns {listed(found)} all answer to {wanted!r}. Rename all but one.")
    return found[0] if found else None


def _require(wanted: str, names: Sequence[str], option: str) -> str:
    if (found := _find(wanted, names)) is None:
        raise InvalidInput(f"{option} {wanted!r}: there is no such column among {listed(names)}.")
    return found


def unnamed(place: int) -> str:
    """What pandas calls a column with no name."""
    return f"Unnamed: {place}"


def refuse_repeats(names: Sequence[str]) -> None:
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise InvalidInput(f"more than one column is named {listed(repeated)}. Give each its own name.")
