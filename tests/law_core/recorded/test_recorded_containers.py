"""Arrays, MATLAB files, workbooks and folders of Parquet give the clean table, or a message that names the cause."""

import sys

import duckdb
import h5py
import numpy as np
import openpyxl
import pandas as pd
import pytest
import scipy.io
from scipy import sparse

from falsifiers.harness.api.loading import is_data
from law_core import InvalidInput
from law_core.recorded import layout
from tests.support.recorded_tables import FRAME, assert_is_the_frame, load, mark_as_matlab

X = FRAME[["a", "b", "c"]].to_numpy()
LABELS = {"lambda": FRAME["lambda"].to_numpy(), "x_c": FRAME.x_c.to_numpy(), "x_d": FRAME.x_d.to_numpy(str)}
ARRAYS = {
    "epochs": {**LABELS, "X": X.reshape(100, 1, 3)},
    "row vectors": {**{name: values[None] for name, values in LABELS.items()}, "X": X},
    "column vectors": {**{name: values[:, None] for name, values in LABELS.items()}, "X": X},
    "trials last": {**LABELS, "X": X.T.reshape(3, 1, 100)},
    "a setting": {**LABELS, "X": X, "rate": 250},
}


@pytest.mark.parametrize("form", ARRAYS)
def test_arrays_may_have_any_shape_that_holds_the_rows(tmp_path, form):
    np.savez(tmp_path / "t.npz", **ARRAYS[form])
    assert_is_the_frame(table := load(tmp_path / "t.npz"))
    assert len(table.notes) == (form in ("trials last", "a setting"))


def test_channels_and_samples_become_features_in_order(tmp_path):
    epochs = np.random.default_rng(0).normal(size=(100, 4, 100))
    np.savez(tmp_path / "t.npz", **LABELS, X=epochs)
    np.testing.assert_array_equal(load(tmp_path / "t.npz").features, epochs.reshape(100, 400))


def test_an_array_without_the_rows_is_refused(tmp_path):
    np.savez(tmp_path / "t.npz", **LABELS, X=X, times=np.arange(3))
    with pytest.raises(InvalidInput, match=r"'times' has shape \(3,\).* --ignore"):
        load(tmp_path / "t.npz")


MATLAB = {
    "char matrix": {**LABELS, "X": X, "rate": 250, "subject": "S1"},
    "cell of text": {**LABELS, "x_d": FRAME.x_d.to_numpy(object), "X": X},
    "cell of vectors": {**LABELS, "X": np.fromiter(X, object)},
    "trials last": ARRAYS["trials last"],
    "sparse": {**LABELS, "X": sparse.csc_array(X)},
    "struct of arrays": {"data": {**LABELS, "X": X}},
    "array of structs": {"trials": FRAME.to_records(index=False)},
}


@pytest.mark.parametrize("compressed", [False, True])
@pytest.mark.parametrize("form", MATLAB)
def test_a_matlab_file_gives_the_table(tmp_path, form, compressed):
    scipy.io.savemat(tmp_path / "t.mat", MATLAB[form], do_compression=compressed)
    assert_is_the_frame(load(tmp_path / "t.mat"))


@pytest.fixture
def hdf5(tmp_path):
    """MATLAB stores its arrays transposed, text as 16-bit numbers, and a cell as references."""
    with h5py.File(tmp_path / "t.mat", "w", userblock_size=512) as file:

        def store(name, values, kind):
            stored = file.create_dataset(name, data=np.atleast_2d(values).T)
            stored.attrs["MATLAB_class"] = np.bytes_(kind)
            return stored.ref

        for name, values in {"lambda": LABELS["lambda"], "x_c": LABELS["x_c"], "X": X}.items():
            store(name, values, "double")
        texts = {text: store(f"#refs#/{text}", np.uint16(list(map(ord, text))), "char") for text in set(FRAME.x_d)}
        store("x_d", np.array([texts[text] for text in FRAME.x_d], h5py.ref_dtype), "cell")
    mark_as_matlab(tmp_path / "t.mat")
    return tmp_path / "t.mat"


def test_a_matlab_file_may_be_hdf5(hdf5):
    assert_is_the_frame(load(hdf5))


def test_a_matlab_file_opens_no_other_file(hdf5):
    with h5py.File(hdf5, "r+") as file:
        file["more"] = h5py.ExternalLink(str(hdf5.with_name("other.h5")), "/X")
    with pytest.raises(InvalidInput, match="points to data elsewhere"):
        load(hdf5)


def test_matlab_objects_are_refused_with_the_way_to_save_them(hdf5):
    with h5py.File(hdf5, "r+") as file:
        file.create_group("#subsystem#")
    scipy.io.savemat(classic := hdf5.with_name("classic.mat"), ARRAYS["epochs"])
    whole = classic.read_bytes()
    classic.write_bytes(whole[:116] + len(whole).to_bytes(8, "little") + whole[124:])
    for path in (hdf5, classic):
        with pytest.raises(InvalidInput, match="writetable"):
            load(path)


def test_a_missing_extra_is_named(hdf5, monkeypatch):
    FRAME.to_excel(book := hdf5.with_suffix(".xlsx"))
    for path, module, extra in [(hdf5, "pymatreader", "matlab"), (book, "openpyxl", "excel")]:
        monkeypatch.setitem(sys.modules, module, None)
        with pytest.raises(InvalidInput, match=rf"needs {module}. Install shadowlaw\[{extra}\]"):
            load(path)


def workbook(folder, cells=(), **sheets):
    """`cells` are written over the first sheet."""
    with pd.ExcelWriter(folder / "t.xlsx") as writer:
        for name, (frame, options) in sheets.items():
            frame.to_excel(writer, sheet_name=name, **{"index": False, **options})
        for place, value in dict(cells).items():
            writer.book.worksheets[0][place] = value
    return folder / "t.xlsx"


@pytest.mark.parametrize(
    ("frame", "options", "cells"),
    [
        (FRAME, {}, {}),
        (FRAME, {"index": True}, {}),
        (FRAME, {"startrow": 3, "startcol": 2}, {"A1": "x_c against lambda,\nin run 3", "C2": 2024}),
        (FRAME.astype(str), {}, {}),
        (FRAME.rename(columns={"a": "a, in V; raw", "x_c": "X C"}), {}, {}),
    ],
    ids=["plain", "index", "title and margin", "numbers as text", "odd names"],
)
def test_a_workbook_gives_the_table(tmp_path, frame, options, cells):
    assert_is_the_frame(load(workbook(tmp_path, cells, data=(frame, options))))


def test_the_sheet_is_the_one_with_a_header_or_else_must_be_named(tmp_path):
    notes, other = pd.DataFrame({"about": ["lambda", "x_c"]}), FRAME.assign(a=0)
    assert_is_the_frame(load(workbook(tmp_path, notes=(notes, {}), data=(FRAME, {}))))
    path = workbook(tmp_path, pilot=(other, {}), data=(FRAME, {}))
    assert_is_the_frame(load(path, sheet="data"))
    for source, sheet, message in [
        (path, None, "'pilot', 'data' each have .* --sheet"),
        (path, "third", "no such sheet among 'pilot', 'data'"),
        (FRAME, "data", "only to an Excel workbook"),
    ]:
        with pytest.raises(InvalidInput, match=message):
            load(source, sheet=sheet)


def test_a_fault_in_a_workbook_is_placed_by_its_row(tmp_path):
    with pytest.raises(InvalidInput, match="line 9 has '#DIV/0!' in column 'a'"):
        load(workbook(tmp_path, {"D9": "#DIV/0!"}, data=(FRAME, {"startrow": 2})))


def test_a_formula_is_not_worked_out(tmp_path):
    assert load(workbook(tmp_path, {"D9": "=1+1"}, data=(FRAME, {}))).rows_left_out == 1


def test_a_far_cell_counts_towards_the_limit_only_if_it_is_filled(tmp_path, monkeypatch):
    monkeypatch.setattr(layout, "MAX_VALUES", 10_000)
    book = openpyxl.load_workbook(path := workbook(tmp_path, data=(FRAME, {})))
    book.active["XFD5"].number_format = book.active["XFD50000"].number_format = "0.00"
    book.save(path)
    assert_is_the_frame(load(path))
    with pytest.raises(InvalidInput, match="limit of 10,000 values"):
        load(workbook(tmp_path, {"XFD5": 1}, data=(FRAME, {})))


def partitioned(folder, frame, *keys):
    duckdb.from_df(frame).to_parquet(str(folder), partition_by=list(keys), write_partition_columns=False)
    return folder


def test_a_folder_may_be_partitioned(tmp_path):
    # A key in the path above the folder is no column.
    (above := tmp_path / "run=3").mkdir()
    folder = partitioned(above / "t[1]", FRAME, "lambda")
    (folder / "_SUCCESS").touch()
    (folder / "lambda=0.0" / ".part.crc").touch()
    assert is_data(f"{folder}/")
    assert_is_the_frame(load(folder, group_rows=2))


def test_the_parts_of_a_folder_are_read_in_counting_order(tmp_path):
    for part in range(20):
        rows = FRAME[5 * part : 5 * part + 5]
        duckdb.from_df(rows.iloc[:, ::-1] if part else rows).to_parquet(str(tmp_path / f"part-{part}.parquet"))
    assert_is_the_frame(load(tmp_path))
    (tmp_path / "notes.txt").write_text("These are the runs of March.")
    with pytest.raises(InvalidInput, match=r"as Parquet: .*notes\.txt"):
        load(tmp_path)


def test_the_labels_of_partitions_stay_as_they_were_written(tmp_path):
    labels = ["a/b", "[c]*", "50% = é"]
    frame = FRAME.assign(x_d=[*labels * 33, None])
    table = load(folder := partitioned(tmp_path / "t", frame, "lambda", "x_d"))
    found = dict(zip(table.x_c, np.array(table.class_names)[table.classes], strict=True))
    assert (found, table.rows_left_out) == (frame.set_index("x_c").x_d.dropna().to_dict(), 1)
    with pytest.raises(InvalidInput, match="partitioned by 'x_d', which loses the order"):
        load(folder, group_rows=2)


def test_a_folder_does_not_hide_a_built_in_substrate(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "S1").mkdir()
    assert (is_data("S1"), is_data("./S1")) == (False, True)
    with pytest.raises(InvalidInput, match="holds no Parquet files"):
        load(tmp_path / "S1")
