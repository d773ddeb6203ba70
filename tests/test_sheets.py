"""Users' small tables are read however they were saved, and are written without formulas."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aanspark.base.errors import InputError
from aanspark.base.files.delimited import Quoting, split_rows
from aanspark.base.files.drafts import drafting
from aanspark.base.files.sheets import format_sheet, read_sheet, separator_for
from aanspark.base.files.storage import Location
from aanspark.base.files.text import MAX_BYTES

COLUMNS = {"first": ("adjective 1",), "noun": (), "rating": ()}


def read(tmp_path, content, **options):
    file = tmp_path / "sheet.csv"
    file.write_bytes(content if isinstance(content, bytes) else content.encode())
    sheet = read_sheet(file, COLUMNS, **options)
    return [(row.text("first"), row.text("noun"), row.number("rating")) for row in sheet.rows]


@pytest.mark.parametrize(
    "text",
    [
        "first,noun,rating\nbig,café,1.5\nold,hat,2\n",
        "\ufeffFirst;NOUN;Rating\r\nbig;café;1,5\r\nold;hat;2",
        "first\tnoun\trating\rbig\tcafé\t1.5\rold\that\t2\r",
        "first  noun rating\nbig  café   1.5 \n old hat 2\n",
        'sep=,\n"first","noun","rating"\n"big", "café","1,5"\n"old","hat","2"\n',
        "Ann's \"first, noun and rating;;\nfirst;noun;rating;\n;;\nbig;café;1.5;\n\nold;hat;2;\n",
        "Rating of first and noun\nfirst,noun,rating\nbig,café,1.5\nold,hat,2\n",
        ',rating,noun,Adjective_1,remark\n0,1.5,café,big,"a,\nb"\n1,2,hat,old\n',
        "first|noun|rating\nbig | café | 15e-1\nfirst|noun|rating\nold|hat|+2\n",
    ],
)
def test_every_way_of_saving_gives_the_same_rows(tmp_path, text):
    assert read(tmp_path, text) == [("big", "café", 1.5), ("old", "hat", 2)]


def test_a_file_may_do_without_a_header_only_if_allowed(tmp_path):
    assert read(tmp_path, "My list\nbig hat 1,5\n", headerless=True) == [("big", "hat", 1.5)]
    with pytest.raises(InputError, match="found no header"):
        read(tmp_path, "big hat 1,5\n")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("first,nuon,rating\n", "no header with the column noun"),
        ("first,noun,rating,Noun\n", "line 1: two columns are named 'noun'"),
        ("first,noun,rating\n\nbig,hat,1,5\n", "line 3: there are 4 cells for 3 columns"),
        ('first,noun,rating\n"a\nb",hat,1\nbig,,1\n', "line 4: `noun` is empty"),
        ("first,noun,rating\nbig,hat,nan\n", "line 2: `rating` is 'nan'"),
        ("first,noun,rating\nbig,hat,1e999\n", "not a number"),
        ('first,noun,rating\nbig,"hat,1\nold,hat,2\n', "line 2: a cell opens with a quotation"),
        ("first,noun,rating\nbig,café,1\n".encode("latin-1"), "line 2: this is not UTF-8"),
        ("first,noun,rating\n".encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_bad_file_is_refused_with_its_place(tmp_path, content, message):
    with pytest.raises(InputError, match=rf"sheet\.csv.*{message}"):
        read(tmp_path, content)


def test_missing_and_huge_files_are_refused(tmp_path, monkeypatch):
    with pytest.raises(InputError, match="no such file"):
        read_sheet(tmp_path, COLUMNS)
    monkeypatch.setattr(Location, "file_size", lambda file: MAX_BYTES + 1)
    with pytest.raises(InputError, match="Split it"):
        read(tmp_path, "first,noun,rating\n")


@pytest.mark.parametrize(
    ("quoting", "rows"),
    [
        (Quoting.NONE, [['"a', "b"], ["c", "d"]]),
        (Quoting.WITHIN_LINE, [["a\tb\n"], ["c", "d"]]),
        (Quoting.STRICT, [None, ["c", "d"]]),
        (Quoting.TOLERANT, [['"a', "b"], ["c", "d"]]),
    ],
)
def test_an_open_quotation_mark_never_swallows_the_next_row(quoting, rows):
    assert [cells for _, cells in split_rows(['"a\tb', "c\td"], "\t", quoting)] == rows


def test_other_columns_are_kept(tmp_path):
    (tmp_path / "a").write_text("Id\tfirst\n7\tbig\n")
    sheet = read_sheet(tmp_path / "a", ["first"], optional=["id", "count"])
    (row,) = sheet.rows
    assert (sheet.header, sheet.separator, row.cells) == (["Id", "first"], "\t", ["7", "big"])
    assert (row.get("id"), row.get("count"), row.line) == ("7", "", 2)


def test_text_never_becomes_a_formula_and_numbers_stay_numbers():
    cells = ["=1+1", "+a", "-a", "@a", " =a", "a=b", "-3", -0.5, None]
    assert format_sheet(["=h"], [cells]) == "'=h\n'=1+1,'+a,'-a,'@a,' =a,a=b,-3,-0.5,\n"


@given(
    st.lists(st.text("ab'\"=+-@,;\t\r\n 1", max_size=6).map(str.strip), max_size=5),
    st.sampled_from(["out.csv", "out.tsv"]),
)
def test_what_is_written_is_read_back(tmp_path, cells, name):
    text = format_sheet(["row", "text"], enumerate(cells), separator_for(tmp_path / name))
    (tmp_path / name).write_bytes(text.encode())
    assert [row.get("text") for row in read_sheet(tmp_path / name, ["row", "text"]).rows] == cells


def test_a_folder_is_not_overwritten(tmp_path):
    with (
        pytest.raises(InputError, match="is a folder"),
        drafting(Location.of(tmp_path.parent), [tmp_path.name], force=True),
    ):
        pass
