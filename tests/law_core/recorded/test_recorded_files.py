"""Every format gives the same table, and a faulty one gives a message that names the cause."""

import bz2
import csv
import gzip
import json
import lzma

import duckdb
import numpy as np
import pandas as pd
import pytest

from falsifiers.harness.api.loading import is_data
from law_core import InvalidInput
from law_core.recorded import layout
from law_core.recorded.files.libraries import restricted_database
from tests.support.recorded_tables import FRAME, assert_is_the_frame, checked, load

CSV = FRAME.to_csv(index=False)
NAMED = FRAME.set_axis([f"trial {row}" for row in FRAME.index])
R_TABLE = NAMED.to_csv(sep=" ", index_label=False, quoting=csv.QUOTE_NONNUMERIC)


def saved(folder, text, name="table.csv", encoding="utf-8"):
    (folder / name).write_bytes(text.encode(encoding))
    return folder / name


def listing(spelt, **options):
    """With the features of a row in one cell."""
    cells = [spelt(row) for row in FRAME[["a", "b", "c"]].to_numpy().tolist()]
    return FRAME[["lambda", "x_c", "x_d"]].assign(v=cells).to_csv(index=False, **options)


SPELLINGS = {
    "plain": CSV,
    "tabs": CSV.replace(",", "\t"),
    "decimal commas": FRAME.to_csv(index=False, sep=";", decimal=","),
    "mark and CRLF": "\ufeff" + CSV.replace("\n", "\r\n"),
    "titles": "Recovery by lambda,,,,,\n\nrun 3\n" + CSV,
    "title that names the columns": "Columns:,lambda,x_c,x_d\nsizes,1,2\n" + CSV,
    "wide title": "a,b,c,d,e,f,g,h\n" + CSV,
    "bars": CSV.replace(",", "|"),
    "empty rows": CSV + "\n  \n,,,,,\n",
    "empty column": CSV.replace("\n", ",\n"),
    "spaces": CSV.replace(",", ", "),
    "capitals": CSV.replace("lambda,x_c", "Lambda,X C"),
    "typeset minus": CSV.replace("-", "−"),
    "savetxt": "# " + CSV,
    "commented header": "#" + CSV,
    "header and footer in comments": "# lambda against x_c\n# " + CSV.replace("\n", "\n# in volts\n", 1) + "# end\n",
    "sentence that names the columns": "How x_c and x_d fare as lambda grows in run 3 of 4\n" + CSV,
    "single spaces": "How x_c and x_d fare as lambda grows in run 3 of 4\n" + CSV.replace(",", " "),
    "commas in the comment alone": "# " + CSV.replace(",", " ").replace(" ", ", ", 5),
    "spaces in the comment alone": "# " + CSV.replace(",", " ", 5),
    "aligned": FRAME.to_string(index=False),
    "aligned, with an index": FRAME.to_string(),
    "R's write.table": R_TABLE,
    "R's write.csv": NAMED.to_csv(quoting=csv.QUOTE_NONNUMERIC),
    "R's write.csv2": NAMED.to_csv(sep=";", decimal=",", quoting=csv.QUOTE_NONNUMERIC),
    "row numbers of a subset": FRAME.set_axis(3 * FRAME.index).to_csv(sep="\t", index_label=False),
    "index saved twice": FRAME.reset_index(names="Unnamed: 0").to_csv(),
    "index saved three times": NAMED.reset_index(names="Unnamed: 0").reset_index(names="Unnamed: 0.1").to_csv(),
    "a comma after each row": CSV.replace("\n", ",\n").replace(",\n", "\n", 1),
    "JSON lists": listing(json.dumps),
    "bare lists": listing(json.dumps, sep="\t"),
    "lists beside decimal commas": listing(json.dumps, sep=";", decimal=","),
    "tuples": listing(lambda row: str(tuple(row))),
    "printed arrays": listing(lambda row: str(np.array(row))),
    "printed matrices": listing(lambda row: str(np.array(row)[:, None])),
    "lists of NumPy scalars": listing(lambda row: str(list(np.array(row)))),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, spelling):
    assert_is_the_frame(load(saved(tmp_path, SPELLINGS[spelling])))


def test_savetxt_writes_classes_as_floats(tmp_path):
    numbered = FRAME.assign(x_d=np.arange(100) % 12)
    np.savetxt(tmp_path / "t.txt", numbered, header=" ".join(numbered))
    table, clean = load(tmp_path / "t.txt"), load(numbered)
    assert (table.class_names, table.classes.tolist()) == (clean.class_names, clean.classes.tolist())
    np.testing.assert_array_equal(table.features, clean.features)


@pytest.mark.parametrize(("suffix", "module"), [(".csv.gz", gzip), (".TXT.BZ2", bz2), (".xz", lzma)])
def test_text_may_be_compressed(tmp_path, monkeypatch, suffix, module):
    path, packed = tmp_path / f"t{suffix}", module.compress((CSV + "\n" * 10_000).encode())
    path.write_bytes(packed)
    assert is_data(str(path))
    assert_is_the_frame(load(path))
    path.write_bytes(packed[:-9])
    with pytest.raises(InvalidInput, match=f"cannot read .* as {module.__name__}"):
        load(path)
    path.write_bytes(packed)
    monkeypatch.setattr(layout, "MAX_BYTES", 10_000)
    with pytest.raises(InvalidInput, match="limit of 10,000 bytes"):
        load(path)


def test_another_form_gives_the_same_report(tmp_path):
    FRAME.to_csv(tmp_path / "t.csv", index=False)
    FRAME.iloc[:, ::-1].to_csv(tmp_path / "t.txt.gz", sep=" ", index=False)
    other, clean = (checked(tmp_path / name).report.substrates["t"] for name in ("t.txt.gz", "t.csv"))
    assert (other.recorded, other.verdicts, other.notes) == (clean.recorded, clean.verdicts, clean.notes)


@pytest.mark.parametrize("cell", [list, tuple, np.array, json.dumps, lambda row: np.array([row])])
def test_the_cells_of_a_frame_may_hold_lists(cell):
    cells = [cell(row) for row in FRAME[["a", "b", "c"]].to_numpy().tolist()]
    assert_is_the_frame(load(FRAME[["lambda", "x_c", "x_d"]].assign(v=cells)))


def test_npz_and_parquet_hold_vectors(tmp_path):
    labels = {"lambda": FRAME["lambda"], "x_c": FRAME.x_c, "x_d": FRAME.x_d.to_numpy(str)}
    np.savez(tmp_path / "t.npz", features=FRAME[["a", "b", "c"]], **labels)
    duckdb.from_df(FRAME).project('"lambda", x_c, x_d, [a, b, c] AS v').to_parquet(str(tmp_path / "t.parquet"))
    assert_is_the_frame(load(tmp_path / "t.npz"))
    assert_is_the_frame(load(tmp_path / "t.parquet"))


def test_a_parquet_column_of_tags_must_be_ignored(tmp_path):
    duckdb.from_df(FRAME).project("*, [x_d, 'new'] AS tags").to_parquet(str(tmp_path / "t.parquet"))
    assert_is_the_frame(load(tmp_path / "t.parquet", ignore="tags"))
    with pytest.raises(InvalidInput, match=r"'tags' .* --ignore"):
        load(tmp_path / "t.parquet")


def test_another_encoding_must_be_named(tmp_path):
    path = saved(tmp_path, CSV, encoding="utf-16")
    assert_is_the_frame(load(path, encoding="utf-16"))
    with pytest.raises(InvalidInput, match="--encoding"):
        load(path)


@pytest.mark.parametrize("option", [{"encoding": "cp1252"}, {"decimal": ","}])
def test_the_options_of_a_text_file_are_refused_elsewhere(option):
    with pytest.raises(InvalidInput, match=r"only to a \.csv"):
        load(FRAME, **option)


def test_a_column_cannot_be_both_named_and_ignored():
    with pytest.raises(InvalidInput, match="--ignore leaves out 'a'"):
        load(FRAME, x_c_column="a", ignore="a")


def test_names_of_files_and_columns_are_only_names(tmp_path):
    saved(tmp_path, "something,else\n1,2\n", "t1.csv")
    odd = "x'); SELECT 1; --"
    path = saved(tmp_path, FRAME.rename(columns={"x_c": odd}).to_csv(index=False), "t[1].csv")
    assert_is_the_frame(load(path, x_c_column=odd))


def test_duckdb_loads_no_extension_and_opens_no_other_file(tmp_path):
    with restricted_database() as (database, _):
        for setting in ("autoinstall_known_extensions", "autoload_known_extensions"):
            assert database.execute("SELECT current_setting(?)", [setting]).fetchall() == [(False,)]
        with pytest.raises(duckdb.PermissionException):
            database.execute("SELECT * FROM read_csv(?)", [str(saved(tmp_path, CSV))])


def test_an_array_of_no_columns_is_no_feature(tmp_path):
    np.savez(tmp_path / "t.npz", features=np.zeros((100, 0)), **FRAME[["lambda", "x_c"]])
    with pytest.raises(InvalidInput, match="no feature"):
        load(tmp_path / "t.npz")


def test_npz_is_never_unpickled(tmp_path):
    np.savez(tmp_path / "t.npz", info=np.array([{}, {}], dtype=object), **FRAME[["lambda", "x_c", "a"]])
    assert load(tmp_path / "t.npz", ignore="info").feature_names == ["a"]
    with pytest.raises(InvalidInput, match="never loaded"):
        load(tmp_path / "t.npz")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("title\n" + CSV + "2,0.1,left,oops,1,1\n", "line 103 has 'oops' in column 'a'"),
        (CSV + "2,0.1,left,inf,1,1\n", "column 'a' has an infinite .* first in row 101"),
        (CSV.replace(",c\n", "\n"), "add the name that is missing"),
        (FRAME.iloc[:, ::-1].to_csv(index=False).removeprefix("c,"), "add the name that is missing"),
        (R_TABLE + '"t" 2 0.1\n', "line 102 does not have the header's 6 columns after a row name"),
        (CSV.replace(",", " ", 5), "line 2 has '0.0,0.1257,right"),
        (listing(str) + '2,0.1,left,"[1, 2]"\n', "row 101 has 2 values, and those before it 3"),
        (listing(str) + '2,0.1,left,"[1. ... 2.]"\n', "row 101 .* cut short"),
        (listing(str) + '2,0.1,left,"[1, 2, exit()]"\n', "row 101 has 'exit' in column 'v'"),
        (listing(str) + '2,0.1,left,"[0,5; 1,5]"\n', "row 101 has '5; 1' in column 'v'"),
        (CSV + "2,0.1,le", "line 102 does not have the header's 6 columns"),
        (CSV + "2,0.1,left,1,1,1,1,1\n" * 3, "line 102 does not have"),
        ("2,0.1,left,1,1,1\n" + CSV, "rows of data above the header, on line 2"),
        (CSV.split("\n", 1)[1], "no header names lambda"),
        ("lambda;x_c;a\n0;1,250;1\n", "--decimal"),
        (CSV.replace(",a,", ",x_c,"), "more than one column"),
        (CSV.replace("lambda", "spread"), "--lambda-column"),
        ("lambda,x_c,a\n", "no rows"),
        ("", "empty"),
    ],
    ids=lambda text: text[-20:],
)
def test_a_faulty_table_is_refused_by_its_cause(tmp_path, text, message):
    with pytest.raises(InvalidInput, match=message):
        load(saved(tmp_path, text))


@pytest.mark.parametrize("row", ["rad,rad,,V,V,V", CSV.split("\n")[0]], ids=["units", "header"])
@pytest.mark.parametrize("given", [lambda path: path, pd.read_csv], ids=["file", "frame"])
def test_a_row_of_text_is_to_be_removed_and_only_a_feature_ignored(tmp_path, row, given):
    with pytest.raises(InvalidInput, match="remove the row if it holds units or repeats the header") as refusal:
        load(given(saved(tmp_path, CSV.replace("\n", f"\n{row}\n", 1))))
    assert ("--ignore" in str(refusal.value)) == ("'lambda'" not in str(refusal.value))


@pytest.mark.parametrize("value", ["rad", np.nan, 1j])
def test_lambda_is_never_to_be_ignored(value):
    with pytest.raises(InvalidInput, match="'lambda'") as refusal:
        load(FRAME.assign(**{"lambda": value}))
    assert "--ignore" not in str(refusal.value)


@pytest.mark.parametrize("name", ["t.npz", "t.parquet", "t.mat", "t.xlsx", "t.csv.gz"])
def test_a_damaged_file_is_refused(tmp_path, name):
    with pytest.raises(InvalidInput, match="cannot read"):
        load(saved(tmp_path, CSV, name))


def test_a_table_past_the_limit_is_refused_and_not_cut_short(tmp_path, monkeypatch):
    monkeypatch.setattr(layout, "MAX_VALUES", 500)
    with pytest.raises(InvalidInput, match="limit of 500 values"):
        load(saved(tmp_path, CSV))


def test_ensembles_are_averaged_within_each_lambda():
    named = FRAME.assign(ensemble=np.arange(100) % 50)
    units = pd.concat([named.assign(a=named.a + 1), named.assign(a=named.a - 1)])
    assert_is_the_frame(load(units))
    assert load(units).k == 2
    with pytest.raises(InvalidInput, match="must share it"):
        load(units.assign(ensemble=0))


def test_a_column_that_is_named_as_the_group_keeps_its_own_part():
    assert_is_the_frame(load(FRAME, group_column="x_c"))
    assert load(pd.concat([FRAME.assign(ensemble=np.arange(100))] * 2), group_column="ensemble").k == 2
