"""The neighbours of a spec that has formulas, and the coordinates by which the guide compares such specs.

A feature is a sum of terms, and a term is a constant, a power of K and a shape. Most neighbours have the same shapes
and other constants. The others add, drop or alter a term, with parts that the strategy has drawn.
"""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np
from pydantic import ValidationError

from adversarial_substrates.grammar.formulas import (
    RANDOM,
    Tree,
    coefficient,
    node,
    parse,
    parts,
    replaced,
    show,
    subtrees,
)
from adversarial_substrates.spec import Spec
from law_core._support.arrays import Floats
from law_core._support.streams import spawned
from law_core.model.populations import POPULATIONS
from law_core.model.protocol import FROZEN

# How far apart two specs lie if one has a term that the other lacks, or a constant that is e times as large.
TERM_DISTANCE, SCALE_DISTANCE = 0.25, 0.35
# How often each move is made. Two that are joined by "+" are made together, since each alone may gain nothing.
MOVES = {"tune": 26, "scale": 16, "stride": 10, "resize": 14, "widen": 12, "resize+widen": 10, "resize+tune": 3}
MOVES |= {"add": 2, "drop": 4, "modulate": 1, "swap": 2, "ensemble": 2}
# By the power of K that each is.
GROWTHS: dict[float, Tree] = {0.0: 1.0, 0.5: ("sqrt", "K"), 1.0: "K"}

# The change in the logarithm of each constant, by its key in `coordinates`.
Shift = Callable[[Any], float]


class Term(NamedTuple):
    size: float
    growth: float
    shape: Tree

    @classmethod
    def of(cls, tree: Tree) -> "Term":
        size, rest = coefficient(tree)
        factors = list(parts(rest, "*"))
        growth = next((power for power in (1.0, 0.5) if GROWTHS[power] in factors), 0.0)
        if growth:
            factors.remove(GROWTHS[growth])
        return cls(size, growth, node("*", *factors))

    @property
    def tree(self) -> Tree:
        return node("*", self.size, GROWTHS[self.growth], self.shape)

    @property
    def is_random(self) -> bool:
        return any(part in RANDOM for part in subtrees(self.shape))

    def key(self, feature: int) -> tuple[Any, ...]:
        return feature, self.size > 0, self.growth, _skeleton(self.shape)


Features = list[list[Term]]


def length(spec: Spec) -> int:
    return sum(map(len, spec.formulas))


def _features(spec: Spec) -> Features:
    return [[Term.of(term) for term in parts(parse(formula), "+")] for formula in spec.formulas]


def _numbers(tree: Tree) -> list[tuple[int, float]]:
    return [(place, part) for place, part in enumerate(subtrees(tree)) if isinstance(part, float) and part]


def _skeleton(tree: Tree) -> Any:
    return tuple(map(_skeleton, tree)) if isinstance(tree, tuple) else tree if isinstance(tree, str) else None


@lru_cache(1024)
def constants(spec: Spec) -> dict[Any, float]:
    """The logarithm of each number in the formulas, by the term that it belongs to."""
    found: dict[Any, float] = {}
    for feature, terms in enumerate(_features(spec)):
        for term in terms:
            found[key := term.key(feature)] = math.log(abs(term.size) or 1)
            found |= {(key, place): math.log(abs(number)) for place, number in _numbers(term.shape)}
    return found


def coordinates(spec: Spec) -> dict[Any, float]:
    found: dict[Any, float] = {name: math.log(getattr(spec, name)) / 2 for name in ("k", "noise", "points", "classes")}
    return found | {(spec.population, spec.continuous, spec.discrete): 0.0} | constants(spec)


def embedded(specs: Sequence[Spec]) -> Floats:
    """A row for each spec: which parts it has, and how large they are against the others'."""
    found = [coordinates(spec) for spec in specs]
    columns = {key: column for column, key in enumerate(dict.fromkeys(key for own in found for key in own))}
    sizes = np.full((len(specs), len(columns)), np.nan)
    for row, own in zip(sizes, found, strict=True):
        row[[columns[key] for key in own]] = list(own.values())
    centred = np.nan_to_num(sizes - np.nanmean(sizes, axis=0))
    return np.hstack([TERM_DISTANCE * ~np.isnan(sizes), SCALE_DISTANCE * centred])


def _pick(options: Sequence[Any], rng: np.random.Generator) -> Any:
    return options[int(rng.integers(len(options)))]


def _jitter(spec: Spec, rng: np.random.Generator) -> Shift:
    """A step of any size in one constant, or in several, each by itself or all together."""
    keys, width = list(constants(spec)), math.exp(rng.uniform(-3.2, -0.3))
    chosen = rng.random(len(keys)) < _pick([0.0, 0.0, 0.3, 0.7], rng)
    chosen[rng.integers(len(keys))] = True
    steps = width * chosen * rng.normal(size=1 if rng.random() < 0.3 else len(keys))
    shifts = dict(zip(keys, steps, strict=True))
    return lambda key: float(shifts.get(key, 0.0))


@cache
def _spreads(population: str) -> Floats:
    """A sorted sample at the largest λ, from the top down."""
    return np.sort(FROZEN.lambdas[-1] * np.asarray(POPULATIONS[population](spawned(0, "spreads"), (2**18,))))[::-1]


def _thinned(tree: Tree, population: str, ratio: float) -> Tree:
    """With each threshold on the spread moved, so that `ratio` times fewer sub-units lie on its rarer side."""
    match tree:
        case (">", "spread", float(level)):
            spreads = _spreads(population)
            above = int(np.searchsorted(-spreads, -level))
            place = above / ratio if 2 * above < len(spreads) else len(spreads) - (len(spreads) - above) / ratio
            return node(">", "spread", float(f"{spreads[int(np.clip(place, 0, len(spreads) - 1))]:.3g}"))
        case (operation, *operands):
            return node(operation, *(_thinned(operand, population, ratio) for operand in operands))
    return tree


class Mutator:
    """Every new part comes from `donors`, some draws of the strategy. Constants, lengths and K stay within theirs."""

    def __init__(self, donors: Sequence[Spec]) -> None:
        self._donors, self._longest = donors, max(map(length, donors))
        self._terms = [term for donor in donors for terms in _features(donor) for term in terms]
        sizes = [abs(number) for term in self._terms for _, number in [(0, term.size), *_numbers(term.shape)]]
        self._least, self._most = min(sizes, default=1.0), max(sizes, default=1.0)
        self.least_k, self._most_k = min(donor.k for donor in donors), max(donor.k for donor in donors)
        self._odds = np.array([len([*subtrees(term.shape)]) ** -1.5 for term in self._terms])
        self._are_random = np.array([term.is_random for term in self._terms])
        self._growths = sorted({term.growth for term in self._terms})

    def __call__(self, spec: Spec, other: Spec, rng: np.random.Generator) -> Spec | None:
        """None where the mutant is past a limit, or hides other variables than its parent.

        `other` is a worse spec. The way from it to `spec` is worth going on along, where constants must move together.
        """
        if not (self._terms and spec.formulas):
            return None
        mutant, chosen = spec, _pick([move for move, count in MOVES.items() for _ in range(count)], rng).split("+")
        with suppress(ValidationError):
            for move in chosen:
                features, fields = self._moved(move, mutant, other, rng)
                formulas = [show(node("+", *(term.tree for term in terms))) for terms in features if terms]
                mutant = mutant.edited(formulas=formulas, **fields)
            # Other constants may have more digits, which is no growth.
            keeps_shapes = {*chosen} <= {"tune", "scale", "stride", "resize"}
            fits = keeps_shapes or length(mutant) <= max(self._longest, length(spec))
            return mutant if fits and mutant.formulas and mutant.variables == spec.variables else None
        return None

    def _moved(self, move: str, spec: Spec, other: Spec, rng: np.random.Generator) -> tuple[Features, dict[str, Any]]:
        """The new features, and the other fields that change."""
        features, fields = _features(spec), {}
        terms = _pick(features, rng)
        place = rng.integers(len(terms))
        match move:
            case "tune":
                features = self._shifted(features, _jitter(spec, rng))
            case "scale":
                step, chosen = 0.5 * rng.normal(), _pick([None, None, *range(len(features))], rng)
                features = self._shifted(features, lambda key: step * (len(key) > 2 and chosen in (None, key[0])))
            case "stride":
                here, there, reach = constants(spec), constants(other), rng.uniform(0.5, 2)
                features = self._shifted(features, lambda key: reach * (here[key] - there.get(key, here[key])))
                fields["k"] = self._k(spec.k * (spec.k / other.k) ** reach)
            case "resize":
                fields["k"] = self._k(spec.k * 2 ** rng.normal(0.8, 1.5))
                features = self._resized(features, spec, fields["k"], rng)
            case "add":
                terms.append(self._beside(features, rng))
            case "widen":
                features.append([self._beside(features, rng)])
            case "drop":
                del terms[place]
            case "modulate":
                factor = _pick(parts(self._term(rng).shape, "*"), rng)
                terms[place] = terms[place]._replace(shape=node("*", terms[place].shape, factor))
            case "swap":
                shape, new = terms[place].shape, _pick(list(subtrees(self._term(rng).shape)), rng)
                old = int(rng.integers(len([*subtrees(shape)])))
                terms[place] = terms[place]._replace(shape=replaced(shape, old, new))
            case _:
                name = _pick(["population", "population", "noise", "points", "classes"], rng)
                fields[name] = getattr(_pick(self._donors, rng), name)
        return features, fields

    def _term(self, rng: np.random.Generator, *, is_random: bool | None = None) -> Term:
        """Short terms are tried more often, as they would be by hand."""
        odds = self._odds * (1 if is_random is None else (self._are_random == is_random) + 1e-9)
        return self._terms[int(np.searchsorted(odds.cumsum(), rng.uniform(0, odds.sum())))]

    def _beside(self, features: Features, rng: np.random.Generator) -> Term:
        """Mostly a new shape for a disturbance that is there, since a term far smaller or larger would not count."""
        disturbances = [term for terms in features for term in terms if term.is_random]
        if not disturbances or rng.random() < 0.2:
            return self._term(rng)
        old = _pick(disturbances, rng)
        size = self._rounded(old.size * _pick([1, -1], rng) * 2 ** rng.normal(-1.5, 1.2))
        return Term(size, old.growth, self._term(rng, is_random=True).shape)

    def _k(self, wanted: float) -> int:
        return min(max(round(wanted), self.least_k), self._most_k)

    def _rounded(self, number: float) -> float:
        return math.copysign(float(f"{min(max(abs(number), self._least), self._most):.3g}"), number)

    def _resized(self, features: Features, spec: Spec, k: int, rng: np.random.Generator) -> Features:
        """For an ensemble of k, in one of the three ways in which a sum of many terms can keep its size.

        Disturbances stay as they are and average out, or grow as √K and keep their variance, or grow as K and keep the
        size of a step, while thresholds keep the number of steps.
        """
        growth = _pick([*self._growths, *self._growths[-1:] * 2], rng)

        def resized(term: Term) -> Term:
            power = growth * term.is_random
            shape = _thinned(term.shape, spec.population, k / spec.k) if power == 1 else term.shape
            return Term(self._rounded(term.size * spec.k ** (term.growth - power)), power, shape)

        return [[resized(term) for term in terms] for terms in features]

    def _shifted(self, features: Features, shift: Shift) -> Features:
        def moved(number: float, key: Any) -> float:
            return self._rounded(number * math.exp(step)) if (step := shift(key)) else number

        def shifted(term: Term, key: Any) -> Term:
            shape = term.shape
            # From the end, since a factor that becomes 1 is dropped and the places after it move.
            for place, number in _numbers(shape)[::-1]:
                shape = replaced(shape, place, moved(number, (key, place)))
            return Term(moved(term.size, key), term.growth, shape)

        return [[shifted(term, term.key(feature)) for term in terms] for feature, terms in enumerate(features)]
