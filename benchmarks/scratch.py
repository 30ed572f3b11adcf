"""A throwaway copy of the working tree, for runs that edit the source."""

import shutil
import tempfile
from contextlib import contextmanager
from pathlib import Path

from benchmarks.measuring import ROOT


@contextmanager
def copy_of_tree():
    with tempfile.TemporaryDirectory() as folder:
        yield Path(shutil.copytree(ROOT, Path(folder, "tree"), ignore=shutil.ignore_patterns(".*", "__pycache__")))
