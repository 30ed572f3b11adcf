"""The sizes past which a table is refused."""

from law_core import limits
from law_core.errors import InvalidInput
from law_core.recorded.layout import USUAL_NAMES

MAX_VALUES = limits.MAX_CELL_VALUES
# Room for the most values, written out in full.
MAX_BYTES = 32 * MAX_VALUES
# In characters: room for the most columns, written out in full.
MAX_LINE = 2**20
# Matching up near-copies takes rows² × features steps at one λ: this is about a minute.
MAX_COMPARISONS = 5e11


def limit_shape(rows: int, columns: int) -> None:
    if columns > limits.MAX_FEATURES + len(USUAL_NAMES):
        raise InvalidInput(f"the table has {columns:,} columns: the limit is {limits.MAX_FEATURES:,} features.")
    limit_values(rows * columns)


def limit_values(count: int) -> None:
    if count > MAX_VALUES:
        raise InvalidInput(
            f"the table has more than the limit of {MAX_VALUES:,} values. "
            "Keep fewer rows, or average the ensembles first."
        )


def limit_bytes(size: int) -> None:
    if size > MAX_BYTES:
        raise InvalidInput(f"the data takes {size:,} bytes: the limit is {MAX_BYTES:,}. Keep fewer rows.")
