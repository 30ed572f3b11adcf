"""Users' functions and objects as bytes, for a worker that must compute what this process would."""

import io
import sys
from typing import Any

import cloudpickle


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: object) -> Any:
        # A pickle calls `Normal.__new__` with no parameters, and so silently comes back as the standard normal.
        if (stats := sys.modules.get("scipy.stats")) and type(value) is vars(stats).get("Normal"):
            return object.__new__, (type(value),), vars(value)
        return super().reducer_override(value)


def pickled_for_worker(value: object) -> bytes:
    file = io.BytesIO()
    _Pickler(file).dump(value)
    return file.getvalue()
