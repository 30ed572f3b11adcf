"""Every format gives the same table, and a faulty one gives a message that names the cause."""

import duckdb
import numpy as np
import pandas as pd
import pytest

from law_core import InvalidInput
from law_core.recorded import layout
from law_core.recorded.files import restricted_database
from tests.support.recorded_tables import load, position

FRAME = position(50).round(4)
CSV = FRAME.to_csv(index=False)


def saved(folder, text, name="table.csv", encoding="utf-8"):
    (folder / name).write_bytes(text.encode(encoding))
    return folder / name


def assert_is_the_frame(table):
    np.testing.assert_allclose(table.features, FRAME[["a", "b", "c"]])
    np.testing.assert_allclose(np.column_stack([table.lam, table.x_c]), FRAME[["lambda", "x_c"]])
    assert [table.class_names[code] for code in table.classes] == list(FRAME.x_d)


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
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, spelling):
    assert_is_the_frame(load(saved(tmp_path, SPELLINGS[spelling])))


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
    np.savez(tmp_path / "t.npz", x_d=np.array([{}, {}], dtype=object))
    with pytest.raises(InvalidInput, match="never loaded"):
        load(tmp_path / "t.npz")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("title\n" + CSV + "2,0.1,left,oops,1,1\n", "line 103 has 'oops' in column 'a'"),
        (CSV + "2,0.1,left,,1,1\n", "column 'a' has a missing .* first in row 101"),
        (CSV + "2,0.1,,1,1,1\n", "column 'x_d' has a missing"),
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


@pytest.mark.parametrize("name", ["t.npz", "t.parquet"])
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
