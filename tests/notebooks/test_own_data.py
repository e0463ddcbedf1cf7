"""The loader of `your_own_data`, on files as people save them."""

from pathlib import Path

import nbformat
import notebook_runner
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import rmtlib as rmt

NOTEBOOK = Path(__file__).parents[2] / "notebooks/beyond/your_own_data.ipynb"


def make_table(rng, n=40, p=6, amplitudes=(1, 1, 1)):
    signal = rng.standard_normal((n, 3)) * amplitudes @ rng.standard_normal((3, p))
    ids = pd.Index([f"{number:03}" for number in rng.permutation(n)], name="id")
    return pd.DataFrame(50 + signal + rng.standard_normal((n, p)), ids).add_prefix("größe ")


TABLE = make_table(np.random.default_rng(0)).assign(dose=np.arange(40))


@pytest.fixture(scope="module")
def functions():
    """The notebook's variables, up to the cell that fills empty cells."""
    variables = {}
    for cell in nbformat.read(NOTEBOOK, as_version=4).cells:
        if cell.cell_type == "code" and "fill_empty_cells" not in variables:
            exec(cell.source, variables)
    return variables


@pytest.fixture
def load(functions, tmp_path):
    def load_text(text, saved_as="utf-8", header=True, id_column="id", excluded=(), **options):
        path = tmp_path / "mine.csv"
        path.write_bytes(text.encode(saved_as))
        options = functions["CSV_OPTIONS"] | options
        return functions["read_measurements"](path, header, id_column, list(excluded), options)

    return load_text


def assert_is_table(loaded):
    assert_allclose(loaded.to_numpy(float), TABLE.to_numpy())
    assert list(loaded.index) == list(TABLE.index)


@pytest.mark.parametrize(
    "text",
    [
        pytest.param(TABLE.to_csv(), id="commas"),
        pytest.param(TABLE.to_csv(sep=";"), id="semicolons"),
        pytest.param(TABLE.to_csv(sep="\t"), id="tabs"),
        pytest.param("\ufeff" + TABLE.to_csv(lineterminator="\r\n"), id="BOM and CRLF"),
        pytest.param(TABLE.to_csv().replace("\n", ",\n") + ",,,,,,,,\n", id="empty row and column"),
    ],
)
def test_default_settings_read_an_ordinary_export(load, text):
    assert_is_table(load(text))


@pytest.mark.parametrize(
    "text, saved_as, advice, settings",
    [
        (TABLE.to_csv(sep=";", decimal=","), "utf-8", "decimal=", dict(decimal=",")),
        (TABLE.to_csv(), "cp1252", 'encoding="cp1252"', dict(encoding="cp1252")),
        (TABLE.to_csv(sep="\t"), "utf-16", '"utf-16"', dict(encoding="utf-16")),
        ("My results\n" + TABLE.to_csv(), "utf-8", "skiprows=", dict(skiprows=1)),
        ("Lab;B\nRun;2\n" + TABLE.to_csv(sep=";"), "utf-8", "skiprows=", dict(skiprows=2)),
        (TABLE.assign(day="2020-01-31").to_csv(), "utf-8", "EXCLUDED", dict(excluded=["day"])),
        (TABLE.rename_axis("SampleID").to_csv(), "utf-8", "ID_COLUMN", dict(id_column="SampleID")),
        (TABLE.to_csv(header=False), "utf-8", "HAS_HEADER", dict(header=False, id_column=0)),
    ],
    ids=["decimal", "cp1252", "utf-16", "title", "metadata", "dates", "other id", "no header"],
)
def test_the_advice_in_an_error_works(load, text, saved_as, advice, settings):
    with pytest.raises(ValueError, match=advice):
        load(text, saved_as)
    assert_is_table(load(text, saved_as, **settings))


def test_a_mark_for_no_value_is_named(load):
    text = TABLE.mask(TABLE > 52).to_csv(na_rep="?")
    with pytest.raises(ValueError, match=r"holds '\?'.*na_values"):
        load(text)
    assert load(text, na_values=["?"]).isna().equals(TABLE > 52)


def test_ids_stay_text(load):
    assert list(load("id,a,b\n007,1,2\nNA,2,1\n007,3,3\n1e3,4,0\n").index) == [
        "007",
        "NA",
        "007",
        "1e3",
    ]


def test_filling_a_tenth_of_the_cells_keeps_the_rank(functions):
    rng = np.random.default_rng(0)
    tables = [make_table(rng, 300, 20, amplitudes=(8, 2, 0.8)) for _ in range(12)]
    tables = [table.mask(rng.random(table.shape) < 0.1) for table in tables]
    ranks = [rmt.pca(functions["fill_empty_cells"](table)).rank for table in tables]
    assert ranks.count(3) >= 9  # a true share of 95% fails this once in 450 runs
    zero_filled_ranks = [rmt.pca(table.fillna(0)).rank for table in tables]
    assert zero_filled_ranks.count(3) < 9  # the control fails the same check


@pytest.mark.long
def test_a_file_goes_through_the_whole_notebook_and_keeps_its_ids(tmp_path):
    table = make_table(np.random.default_rng(0), p=70)
    table.iloc[5, 3] = np.nan
    path = tmp_path / "mine.csv"
    table.to_csv(path, sep=";")
    variables = notebook_runner.Run(NOTEBOOK, {'PATH = ""': f"PATH = {str(path)!r}"}).variables
    assert variables["scores"].shape == (40, 3)
    assert variables["scores"].to_csv().splitlines()[1].startswith(table.index[0] + ",")
