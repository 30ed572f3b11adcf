"""Formulas drawn from general operations. Nothing here knows of any claim, or of any way to break one.

A feature is a sum of terms. A term is a constant times one or two factors, and a factor is a name, or a function or a
threshold of a smaller sum. Each hidden variable is given a term, so that it is sure to be there, and that term is
disturbed by others. Half of the programs are short: a bare variable and one disturbance, a function of the spread.
Every choice shrinks towards the first, simplest one.
"""

from collections.abc import Sequence
from typing import Any

from hypothesis import assume
from hypothesis import strategies as st

from adversarial_substrates.grammar.formulas import FUNCTIONS, Tree, names_in, node, parts, show

MOST_DEPTH = 2


def _weighted(weights: dict[Any, int]) -> st.SearchStrategy[Any]:
    return st.sampled_from([choice for choice, weight in weights.items() for _ in range(weight)])


def _ladder(least: int, most: int) -> st.SearchStrategy[float]:
    """Round numbers from 2**least to 2**most, outwards from 1. That needs no writing, and is the likeliest."""
    rungs = sorted(range(2 * least, 2 * most + 1), key=abs)
    return _weighted({float(f"{2 ** (rung / 2):.2g}"): 1 if rung else len(rungs) // 3 for rung in rungs})


SIZES, RATES = _ladder(-5, 2), _ladder(-2, 4)
# A term that grows as K moves the shadow by as much for one sub-unit, and one that grows as √K fluctuates as much,
# however large the ensemble is.
GROWTHS = _weighted({1.0: 2, "K": 2, ("sqrt", "K"): 1})
SIGNS, EITHER = st.sampled_from([1.0, -1.0]), st.sampled_from([False, True])
# Thresholds: for what lies in [−1, 1], and for what has tails. At λ = 2 a Gaussian spread passes 8 once in 30,000.
LEVELS = st.sampled_from([0.0, 0.5, -0.5, 0.9, -0.9])
TAIL_LEVELS = st.sampled_from([level / 2 for level in range(17)])
SHAPES = _weighted({None: 6, ">": 6, **dict.fromkeys(FUNCTIONS, 1)})
SOMETIMES = _weighted({False: 3, True: 1})
FURTHER_TERMS, FURTHER_FEATURES = _weighted({0: 1, 1: 4, 2: 1}), _weighted({0: 3, 1: 3, 2: 1})
POINTS = st.sampled_from([2, 3, 4, 4, 6, 8, 8, 12, 16])
# What varies between sub-units. Draws cost the most to integrate, so most programs have the spread alone.
SOURCES = _weighted(
    {
        ("spread",): 12,
        ("spread", "draw1"): 2,
        ("spread", "draw1", "draw2"): 1,
        ("spread", "draw_j"): 1,
        ("spread", "shared1"): 1,
    }
)
PLACES = st.sampled_from(range(12))


def _hides(formulas: Sequence[str], variables: Sequence[str]) -> bool:
    """Now and then terms cancel, or a formula comes out too long."""
    try:
        return set(variables) <= set().union(*map(names_in, formulas))
    except ValueError:
        return False


@st.composite
def programs(draw: st.DrawFn, variables: Sequence[str], *, random: bool = True, short: bool = False) -> dict[str, Any]:
    """The fields of a spec whose formulas hide these variables. Unless `random`, all its sub-units are alike."""
    is_ornate = not random or (not short and draw(EITHER))
    sources = tuple(variables) if not random else draw(SOURCES) if is_ornate else ("spread",)

    def ornament() -> bool:
        return is_ornate and draw(SOMETIMES)

    is_indexed = ornament()

    def pick(options: Sequence[Any]) -> Any:
        return options[draw(PLACES) % len(options)] if len(options) > 1 else options[0]

    def factor(name: str, depth: int) -> Tree:
        shape = draw(SHAPES) if depth else None
        if shape is None:
            return name
        if shape == ">":
            if (operand := factor(name, depth - 1)) != name or name in variables:
                return operand if parts(operand, ">") != (operand,) else node(">", operand, draw(LEVELS))
            return node(">", name, draw(TAIL_LEVELS) / (1 if name == "spread" else 2))
        rate = node("*", draw(RATES), "j" if is_indexed and not draw(SOMETIMES) else 1.0)
        terms = [node("*", rate, factor(name, depth - 1))]
        if ornament() or (name in variables and ornament()):
            terms.append(node("*", draw(RATES), factor(pick([*sources, *sources, *variables]), depth - 1)))
        return node(shape, node("+", *terms))

    def term(name: str) -> Tree:
        is_hidden = name in variables
        depth = MOST_DEPTH if is_ornate else 0 if is_hidden else 1
        factors = [draw(SIZES), 1.0 if is_hidden else draw(GROWTHS), factor(name, depth)]
        if ornament():
            factors.append(factor(pick([*sources, *variables]), MOST_DEPTH - 1))
        return node("*", *factors)

    def disturbed(signal: Tree) -> list[Tree]:
        """A disturbance is added to the signal, or is in proportion to it."""
        scales = (signal if draw(EITHER) else 1.0 for _ in range(draw(FURTHER_TERMS) if is_ornate else 1))
        return [signal, *(node("*", draw(SIGNS), scale, term(pick(sources))) for scale in scales)]

    features = [disturbed(term(name)) for name in variables]
    names = [*sources, *sources, *variables] if is_ornate else sources
    features += [[term(pick(names))] for _ in range(draw(FURTHER_FEATURES if is_ornate else SOMETIMES))]
    if len(features) > 1 and ornament():
        features[:2] = [features[0] + features[1]]
    formulas = tuple(show(node("+", *terms)) for terms in features)
    assume(_hides(formulas, variables))
    # A wide program costs in proportion, and the other features need their places too.
    points = draw(POINTS) if any("j" in formula for formula in formulas) else 1
    if points == 16 and draw(SOMETIMES):
        points = 64 // len(formulas)
    return {"formulas": formulas, "points": points, "rotated": len(formulas) * points > 1 and ornament()}
