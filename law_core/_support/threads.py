"""One BLAS thread while measuring: workers share the cores, and sums keep one order.

Apple's Accelerate is out of threadpoolctl's reach. Whatever starts a process sets VECLIB_MAXIMUM_THREADS for it.
"""

from contextlib import AbstractContextManager
from functools import cache
from sys import modules
from typing import Any

from threadpoolctl import ThreadpoolController

# For a child process's environment, which is the only way to limit Apple's Accelerate.
ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)


@cache
def _controller(libraries: tuple[bool, ...]) -> Any:
    # Finding the thread pools takes milliseconds, so look again only when a library has brought its own.
    return ThreadpoolController()


def single_threaded() -> AbstractContextManager[object]:
    loaded = tuple(name in modules for name in ("scipy.linalg", "sklearn"))
    limit: AbstractContextManager[object] = _controller(loaded).limit(limits=1)
    return limit
