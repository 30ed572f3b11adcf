"""MATLAB's files: SciPy reads those up to -v7, and pymatreader those of -v7.3, which are HDF5.

Each variable is a column, and so is each field of a struct, whether the struct holds arrays or is an array itself.
"""

import math
import warnings
import zlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse
from scipy.io import matlab

from law_core._support.arrays import Array
from law_core.recorded.files.libraries import needing_extra, reading
from law_core.recorded.layout import limit_bytes, limit_values, refuse_repeats

# In a -v7 file, a header is followed by variables, each behind a tag of its type and its length.
HEADER_BYTES, TAG_BYTES, COMPRESSED = 128, 8, 15
# Deflate packs at most about a thousand to one, so this much unpacks to a few megabytes.
PACKED_CHUNK = 2**13
NOT_HERE = "it points to data elsewhere. Save the arrays themselves."
NO_OBJECTS = (
    "it holds MATLAB objects, such as a table, a string array or a categorical, which only MATLAB can read. "
    "Save a table with writetable, and text with cellstr."
)


def read_matlab(path: Path) -> dict[str, Array]:
    with reading(path, "a MATLAB file"), warnings.catch_warnings():
        # SciPy only warns of a variable that it cannot read, and leaves it out.
        warnings.simplefilter("error", matlab.MatReadWarning)
        version = matlab.matfile_version(str(path))[0]
        columns = list(_columns(_from_hdf5(path) if version == 2 else _from_classic(path, version)))
    refuse_repeats([name for name, _ in columns])
    return dict(columns)


def _from_classic(path: Path, version: int) -> dict[str, Any]:
    if version == 1:
        _limit_unpacked(path)
    limit_values(sum(math.prod(shape) for _, shape, _ in matlab.whosmat(str(path))))
    variables = matlab.loadmat(str(path), simplify_cells=True)
    return {name: value for name, value in variables.items() if not name.startswith("__")}


def _limit_unpacked(path: Path) -> None:
    """SciPy can list a variable's shape, but not what a cell or a struct holds."""
    unpacked = 0
    with path.open("rb") as file:
        header = file.read(HEADER_BYTES)
        # These bytes point to the contents of objects, if there are any.
        if header[116:124].strip(b" \0"):
            raise ValueError(NO_OBJECTS)
        while tag := file.read(TAG_BYTES):
            kind, length = map(int, np.frombuffer(tag, "<u4" if header.endswith(b"IM") else ">u4"))
            end, stream = file.tell() + length, zlib.decompressobj()
            while kind == COMPRESSED and (chunk := file.read(min(PACKED_CHUNK, end - file.tell()))):
                unpacked += len(stream.decompress(chunk))
                limit_bytes(unpacked)
            file.seek(end)


def _from_hdf5(path: Path) -> dict[str, Any]:
    with needing_extra("matlab", "a file saved with -v7.3"):
        import h5py
        from pymatreader import read_mat

    with h5py.File(path) as file:
        if "#subsystem#" in file:
            raise ValueError(NO_OBJECTS)
        # Each entry of a cell is an array of its own, and the low-level calls go through them several times faster.
        links: dict[bytes, int] = {}
        file.id.links.visit(lambda name, link: links.update({name: link.type}), info=True)
        values = size = 0
        for name, kind in links.items():
            if kind != h5py.h5l.TYPE_HARD:
                raise ValueError(NOT_HERE)
            if isinstance(found := h5py.h5o.open(file.id, name), h5py.h5d.DatasetID):
                storage, count = found.get_create_plist(), math.prod(found.shape)
                if storage.get_external_count() or storage.get_layout() == h5py.h5d.VIRTUAL:
                    raise ValueError(NOT_HERE)
                values, size = values + count, size + count * found.get_type().get_size()
                limit_values(values)
                limit_bytes(size)
    return dict(read_mat(str(path)))


def _columns(variables: Mapping[str, Any]) -> Iterator[tuple[str, Array]]:
    for name, value in variables.items():
        if isinstance(value, list) and value and all(isinstance(record, dict) for record in value):
            value = {field: [record[field] for record in value] for field in value[0]}
        if isinstance(value, dict):
            yield from _columns(value)
        elif isinstance(value, sparse.csc_matrix | sparse.csc_array | sparse.coo_matrix | sparse.coo_array):
            limit_values(math.prod(value.shape))
            yield name, value.toarray()
        else:
            values = np.fromiter(value, object) if isinstance(value, list) else np.asarray(value)
            if values.dtype.kind == "O":
                # MATLAB's missing value in a cell is the empty array.
                values = np.where(np.vectorize(np.size, otypes=[int])(values) > 0, values, np.array(None))
            yield name, values
