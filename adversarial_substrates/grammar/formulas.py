"""Formulas: a sub-unit's features as expressions, such as `0.4*x_d + K*(spread > 6)`.

A formula is stored as text, which a person can read and edit. Python's parser turns it into a tree, and every node is
checked against the operations and names below; the text itself is never run. A tree is a number, a name, or a tuple of
an operation and its operands. `node` keeps each tree tidy: sums and products are flat, numbers and like terms are
gathered, and a factor of 1 or a term of 0 is dropped.
"""

import ast
import math
import re
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache, reduce
from typing import Any, TypeAlias

import numpy as np

Tree: TypeAlias = "float | str | tuple[Any, ...]"

MAX_LENGTH, MAX_NODES, MAX_DEPTH = 500, 96, 16
MAX_CONSTANT = 1e12

OWN_DRAWS = ("draw1", "draw2", "draw3", "draw4")
SHARED_DRAWS = ("shared1", "shared2")
# A formula with one of these gives a feature for each value of j.
INDEXED = ("j", "draw_j")
RANDOM = ("spread", "draw_j", *OWN_DRAWS, *SHARED_DRAWS)
NAMES = ("x_c", "x_d", "spread", "lam", "K", "field", *INDEXED, *OWN_DRAWS, *SHARED_DRAWS)

# Each is finite for any finite argument, so that a search can compose them freely.
FUNCTIONS: dict[str, Callable[..., Any]] = {
    "sin": np.sin,
    "cos": np.cos,
    "tanh": np.tanh,
    "sign": np.sign,
    "abs": np.abs,
    "square": np.square,
    "exp": lambda u: np.exp(np.clip(u, -40, 40)),
    "round": np.rint,
    "frac": lambda u: u - np.floor(u),
    "sqrt": lambda u: np.sqrt(np.abs(u)),
}
OPERATIONS: dict[str, Callable[..., Any]] = {
    "+": lambda *terms: reduce(np.add, terms),
    "*": lambda *factors: reduce(np.multiply, factors),
    "/": np.divide,
    ">": lambda left, right: np.greater(left, right).astype(float),
    **FUNCTIONS,
}


def node(operation: str, *operands: Tree) -> Tree:
    """The tidy tree that applies an operation to tidy operands."""
    flat = [part for operand in operands for part in parts(operand, operation)]
    if operation == "+":
        sizes: dict[Tree, float] = {}
        for size, rest in map(coefficient, flat):
            sizes[rest] = sizes.get(rest, 0.0) + size
        terms = [node("*", size, rest) for rest, size in sizes.items() if size] or [0.0]
        # A sum that was a factor, as in 2*(a + b) - (a + b), may be left on its own.
        terms = [part for term in terms for part in parts(term, "+")]
        return terms[0] if len(terms) == 1 else ("+", *terms)
    if operation == "*":
        size = math.prod((factor for factor in flat if isinstance(factor, float)), start=1.0)
        others = [factor for factor in flat if not isinstance(factor, float)]
        if not (size and others):
            return size or 0.0
        return ("*", size, *others) if size != 1 else ("*", *others) if len(others) > 1 else others[0]
    if operation != "/" and all(isinstance(operand, float) for operand in operands):
        return float(OPERATIONS[operation](*operands))
    return (operation, *operands)


def parts(tree: Tree, operation: str) -> tuple[Tree, ...]:
    """The terms of a sum or the factors of a product. Any other tree is its own only part."""
    return tree[1:] if isinstance(tree, tuple) and tree[0] == operation else (tree,)


def coefficient(term: Tree) -> tuple[float, Tree]:
    """A term as a number times the rest."""
    first, *rest = parts(term, "*")
    return (first, node("*", *rest)) if isinstance(first, float) else (1.0, term)


def subtrees(tree: Tree) -> Iterator[Tree]:
    yield tree
    for operand in tree[1:] if isinstance(tree, tuple) else ():
        yield from subtrees(operand)


@lru_cache(4096)
def names_in(formula: str) -> frozenset[str]:
    return frozenset(part for part in subtrees(parse(formula)) if isinstance(part, str))


def replaced(tree: Tree, place: int, new: Tree) -> Tree:
    """The tree with `new` for the subtree that `subtrees` gives at this place."""
    if place == 0 or not isinstance(tree, tuple):
        return new
    operands, start = [], 1
    for operand in tree[1:]:
        end = start + sum(1 for _ in subtrees(operand))
        operands.append(replaced(operand, place - start, new) if start <= place < end else operand)
        start = end
    return node(tree[0], *operands)


def evaluate(tree: Tree, values: Mapping[str, Any]) -> Any:
    """`values` gives each name a number or an array, and the arrays broadcast."""
    if isinstance(tree, tuple):
        return OPERATIONS[tree[0]](*(evaluate(operand, values) for operand in tree[1:]))
    return values[tree] if isinstance(tree, str) else tree


def show(tree: Tree, within: int = 0) -> str:
    """The text that `parse` reads. `within` is how tightly the surroundings bind: 1 for a sum, up to 3."""
    if not isinstance(tree, tuple):
        return tree if isinstance(tree, str) else f"{tree:.12g}"
    operation, *operands = tree
    if operation in FUNCTIONS:
        return f"{operation}({show(operands[0])})"
    if operation == ">":
        return f"({show(operands[0])} > {show(operands[1])})"
    if operation == "+":
        text, binding = " + ".join(show(term, 1) for term in operands).replace("+ -", "- "), 1
    else:
        text, binding = operation.join(show(operand, 3) for operand in operands), 2
        text = text.replace("1*", "", 1) if text.startswith("-1*") else text
    return f"({text})" if binding < within else text


@lru_cache(4096)
def parse(text: str) -> Tree:
    """Raises ValueError, which names the fault, for anything but a formula within the limits."""
    if len(text) > MAX_LENGTH:
        raise ValueError(f"a formula has {len(text):,} characters, and the limit is {MAX_LENGTH}")
    if odd := re.search(r"[^\w .+\-*/<>()]", text, re.ASCII):
        raise ValueError(f"{odd[0]!a} has no meaning in a formula")
    try:
        syntax = ast.parse(text.strip(), mode="eval").body
    except (SyntaxError, RecursionError, MemoryError) as error:
        raise ValueError(f"{text!r} is not a formula. Check its brackets, and write each product with *") from error
    tree = _read(syntax, 1)
    found = list(subtrees(tree))
    if len(found) > MAX_NODES:
        raise ValueError(f"a formula has {len(found)} numbers, names and operations, and the limit is {MAX_NODES}")
    return tree


def _read(syntax: ast.expr, depth: int) -> Tree:
    if depth > MAX_DEPTH:
        raise ValueError(f"a formula is nested more than {MAX_DEPTH} deep")

    def read(part: ast.expr) -> Tree:
        # Python nests a long sum to the left, but it is one level.
        is_chain = _is_sum(syntax) and _is_sum(part)
        return _read(part, depth + (not is_chain))

    tree: Tree
    match syntax:
        case ast.Constant(int(number) | float(number)) if not isinstance(number, bool):
            tree = float(min(number, 2 * MAX_CONSTANT))
        case ast.Name(name) if name in NAMES:
            tree = name
        case ast.UnaryOp(ast.USub(), operand):
            tree = node("*", -1.0, read(operand))
        case ast.BinOp(left, ast.Add() | ast.Sub() as sign, right):
            tree = node("+", read(left), node("*", -1.0 if isinstance(sign, ast.Sub) else 1.0, read(right)))
        case ast.BinOp(left, ast.Mult() | ast.Div() as kind, right):
            tree = node("*" if isinstance(kind, ast.Mult) else "/", read(left), read(right))
        case ast.Compare(left, [ast.Gt()], [right]) | ast.Compare(right, [ast.Lt()], [left]):
            tree = node(">", read(left), read(right))
        case ast.Call(ast.Name(name), [operand], []) if name in FUNCTIONS:
            tree = node(name, read(operand))
        case _:
            raise ValueError(
                f"{ast.unparse(syntax)!r} has no meaning in a formula. Use numbers, + - * / < >, the names "
                f"{', '.join(NAMES)} and the functions {', '.join(FUNCTIONS)}"
            )
    if abs(coefficient(tree)[0]) > MAX_CONSTANT:
        raise ValueError(f"a formula has a number larger than {MAX_CONSTANT:g}")
    return tree


def _is_sum(syntax: ast.expr) -> bool:
    return isinstance(syntax, ast.BinOp) and isinstance(syntax.op, ast.Add | ast.Sub)
