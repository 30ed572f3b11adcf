"""The neighbours of a spec that has formulas, and the coordinates by which the guide compares such specs."""

import math
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any

import numpy as np
from pydantic import ValidationError

from adversarial_substrates.grammar.formulas import Tree, coefficient, node, parse, parts, replaced, show, subtrees
from adversarial_substrates.spec import Spec
from law_core._support.arrays import Floats

# How far apart two specs lie if one has a term that the other lacks, or a constant that is e times as large.
TERM_DISTANCE, SCALE_DISTANCE = 0.25, 0.35
# Of the mutations, these shares tune constants, add a term, add a feature, drop a term, swap a subtree, and take the
# ensemble of another spec.
SHARES = {"tune": 0.55, "add": 0.14, "widen": 0.08, "drop": 0.05, "swap": 0.08, "ensemble": 0.1}

Terms = list[list[Tree]]


def length(spec: Spec) -> int:
    return sum(map(len, spec.formulas))


def _terms(spec: Spec) -> Terms:
    return [list(parts(parse(formula), "+")) for formula in spec.formulas]


def _numbers(tree: Tree) -> list[tuple[int, float]]:
    return [(place, part) for place, part in enumerate(subtrees(tree)) if isinstance(part, float) and part]


def _skeleton(tree: Tree) -> Any:
    return tuple(map(_skeleton, tree)) if isinstance(tree, tuple) else tree if isinstance(tree, str) else None


@lru_cache(1024)
def coordinates(spec: Spec) -> dict[Any, float]:
    """For each part that the spec has, the logarithm of its size."""
    found: dict[Any, float] = {name: math.log(getattr(spec, name)) / 2 for name in ("k", "noise", "points", "classes")}
    found[spec.population, spec.continuous, spec.discrete] = 0.0
    for feature, terms in enumerate(_terms(spec)):
        for size, rest in map(coefficient, terms):
            key = feature, size > 0, _skeleton(rest)
            found[key] = math.log(abs(size) or 1)
            found |= {(key, place): math.log(abs(number)) for place, number in _numbers(rest)}
    return found


def embedded(specs: Sequence[Spec]) -> Floats:
    """A row for each spec: which parts it has, and how large they are against the others'."""
    found = [coordinates(spec) for spec in specs]
    columns = {key: column for column, key in enumerate(dict.fromkeys(key for own in found for key in own))}
    sizes = np.full((len(specs), len(columns)), np.nan)
    for row, own in zip(sizes, found, strict=True):
        row[[columns[key] for key in own]] = list(own.values())
    centred = np.nan_to_num(sizes - np.nanmean(sizes, axis=0))
    return np.hstack([TERM_DISTANCE * ~np.isnan(sizes), SCALE_DISTANCE * centred])


class Mutator:
    """Every new part comes from `donors`, some draws of the strategy. Constants and lengths stay within theirs."""

    def __init__(self, donors: Sequence[Spec]) -> None:
        self._donors, self._longest = donors, max(map(length, donors))
        self._terms = [term for donor in donors for terms in _terms(donor) for term in terms]
        sizes = [abs(number) for term in self._terms for _, number in [(0, coefficient(term)[0]), *_numbers(term)]]
        self._least, self._most = min(sizes, default=1.0), max(sizes, default=1.0)

    def __call__(self, spec: Spec, rng: np.random.Generator) -> Spec | None:
        """None where the mutant is past a limit, or hides other variables than its parent."""

        def pick(options: Sequence[Any]) -> Any:
            return options[int(rng.integers(len(options)))]

        features, fields = _terms(spec), {}
        if not self._terms:
            return None
        terms = pick(features)
        place = rng.integers(len(terms))
        match kind := list(SHARES)[rng.multinomial(1, list(SHARES.values())).argmax()]:
            case "tune":
                width, share = math.exp(rng.uniform(-3.2, 0.2)), pick([0.0, 0.3, 0.7])
                features = [
                    [self._tuned(u, width, rng) if rng.random() < share else u for u in own] for own in features
                ]
                terms = pick(features)
                terms[place % len(terms)] = self._tuned(terms[place % len(terms)], width, rng)
            case "add":
                terms.append(pick(self._terms))
            case "widen":
                features.append([pick(self._terms)])
            case "drop":
                del terms[place]
            case "swap":
                old, new = list(subtrees(terms[place])), list(subtrees(pick(self._terms)))
                terms[place] = replaced(terms[place], int(rng.integers(len(old))), pick(new))
            case _:
                name = pick(["k", "k", "population", "noise", "points"])
                fields[name] = getattr(pick(self._donors), name)
        with suppress(ValidationError):
            mutant = spec.edited(formulas=[show(node("+", *terms)) for terms in features if terms], **fields)
            # Tuning may add digits, which is no growth.
            fits = kind == "tune" or length(mutant) <= max(self._longest, length(spec))
            return mutant if fits and mutant.variables == spec.variables else None
        return None

    def _tuned(self, term: Tree, width: float, rng: np.random.Generator) -> Tree:
        def moved(number: float) -> float:
            size = min(max(abs(number) * math.exp(width * rng.normal()), self._least), self._most)
            return math.copysign(float(f"{size:.3g}"), number)

        size, rest = coefficient(term)
        if (numbers := _numbers(rest)) and rng.random() < 0.4:
            place, number = numbers[rng.integers(len(numbers))]
            return node("*", size, replaced(rest, place, moved(number)))
        return node("*", moved(size), rest)
