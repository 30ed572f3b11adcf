"""Formulas drawn from general operations. Nothing here knows of any claim, or of any way to break one.

A feature is a sum of terms. A term is a constant times one or two factors, and a factor is a name, or a function or a
threshold of a smaller sum. Each hidden variable is given a term, so that it is sure to be there. Every choice shrinks
towards the first, simplest one.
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
    """Round numbers from 2**least to 2**most, outwards from 1."""
    return st.sampled_from(
        [float(f"{2 ** (rung / 2):.2g}") for rung in sorted(range(2 * least, 2 * most + 1), key=abs)]
    )


SIZES, RATES = _ladder(-5, 2), _ladder(-2, 4)
# A term that grows as K moves the shadow by as much for one sub-unit, and one that grows as √K fluctuates as much,
# however large the ensemble is.
GROWTHS = _weighted({1.0: 3, "K": 2, ("sqrt", "K"): 1})
SIGNS = _weighted({1.0: 3, -1.0: 1})
# Thresholds: for what lies in [−1, 1], and for what has tails. At λ = 2 a Gaussian spread passes 8 once in 30,000.
LEVELS = st.sampled_from([0.0, 0.5, -0.5, 0.9, -0.9])
TAIL_LEVELS = st.sampled_from([0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0])
SHAPES = _weighted({None: 8, ">": 4, **dict.fromkeys(FUNCTIONS, 1)})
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
def programs(draw: st.DrawFn, variables: Sequence[str], *, random: bool = True) -> dict[str, Any]:
    """The fields of a spec whose formulas hide these variables. Unless `random`, all its sub-units are alike."""
    sources = draw(SOURCES) if random else tuple(variables)
    is_indexed = draw(SOMETIMES)

    def pick(options: Sequence[Any]) -> Any:
        return options[draw(PLACES) % len(options)]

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
        if draw(SOMETIMES) or (name in variables and draw(SOMETIMES)):
            terms.append(node("*", draw(RATES), factor(pick([*sources, *sources, *variables]), depth - 1)))
        return node(shape, node("+", *terms))

    def term(name: str) -> Tree:
        factors = [draw(SIGNS), draw(SIZES), draw(GROWTHS) if name not in variables else 1.0, factor(name, MOST_DEPTH)]
        if draw(SOMETIMES):
            factors.append(factor(pick([*sources, *variables]), MOST_DEPTH - 1))
        return node("*", *factors)

    features = [[term(name), *(term(pick(sources)) for _ in range(draw(FURTHER_TERMS)))] for name in variables]
    features += [[term(pick([*sources, *sources, *variables]))] for _ in range(draw(FURTHER_FEATURES))]
    if len(features) > 1 and draw(SOMETIMES):
        features[:2] = [features[0] + features[1]]
    formulas = tuple(show(node("+", *terms)) for terms in features)
    assume(_hides(formulas, variables))
    # A wide program costs in proportion, and the other features need their places too.
    points = draw(POINTS) if any("j" in formula for formula in formulas) else 1
    if points == 16 and draw(SOMETIMES):
        points = 64 // len(formulas)
    return {"formulas": formulas, "points": points, "rotated": len(formulas) * points > 1 and draw(SOMETIMES)}
