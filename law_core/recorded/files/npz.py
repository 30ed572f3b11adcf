"""NumPy's archives of arrays."""

import math
import zipfile
from pathlib import Path

import numpy as np

from law_core._support.arrays import Array
from law_core._support.errors import InvalidInput
from law_core.recorded.files.libraries import reading
from law_core.recorded.layout import Layout, limit_bytes, limit_values


def read_npz(path: Path, layout: Layout) -> dict[str, Array]:
    with reading(path, "NPZ"), zipfile.ZipFile(path) as archive:
        members = {member.filename.removesuffix(".npy"): member for member in archive.infolist()}
        ignored = layout.ignored(list(members))
        used = {name: member for name, member in members.items() if name not in ignored}
        limit_bytes(sum(member.file_size for member in used.values()))
        limit_values(sum(_value_count(archive, name, member) for name, member in used.items()))
        with np.load(path, allow_pickle=False) as arrays:
            return {name: arrays[name] if name in used else np.empty(0) for name in members}


def _value_count(archive: zipfile.ZipFile, name: str, member: zipfile.ZipInfo) -> int:
    """From the header alone."""
    npy = np.lib.format
    with archive.open(member) as stream:
        read_header = npy.read_array_header_1_0 if npy.read_magic(stream) == (1, 0) else npy.read_array_header_2_0
        shape, _, dtype = read_header(stream)
    if dtype.hasobject:
        raise InvalidInput(
            f"{name!r} holds pickled objects, which are never loaded. "
            "Save text with .astype(str), or leave the array out with --ignore."
        )
    return math.prod(max(length, 1) for length in shape)
