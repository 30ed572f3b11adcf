import pytest

from falsifiers.harness.api import loading
from law_core import InvalidInput


@pytest.mark.parametrize(
    ("text", "file", "name"),
    [
        ("mine.py", "mine.py", ""),
        ("mine.py:", "mine.py", ""),
        ("C:/work/mine.py:ring", "C:/work/mine.py", "ring"),
        ("old.py:copy/mine.py", "old.py:copy/mine.py", ""),
        ("12:30/spec.json", "12:30/spec.json", ""),
    ],
)
def test_a_reference_is_split_at_the_colon_after_its_python_file(text, file, name):
    assert loading.split(text) == (file, name)


def test_a_module_in_place_of_a_file_is_named():
    with pytest.raises(InvalidInput, match="'mine:ring' names no Python file"):
        loading.load("mine:ring", int)
