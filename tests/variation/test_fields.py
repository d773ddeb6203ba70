"""How the fields of documents are read as text, numbers or dates, and binned and filtered."""

import pyarrow as pa
import pytest

from aanspark.base.errors import InputError
from aanspark.study.query.documents import Documents, StudyDocuments
from aanspark.study.query.fields import Field
from aanspark.variation.comparing.bins import MISSING, binned


@pytest.mark.parametrize(
    ("values", "width", "labels"),
    [
        (["news", " news ", None, "", "café", "cafe\u0301"], None,
         ["news", "news", MISSING, MISSING, "café", "café"]),
        ([True, False], None, ["true", "false"]),
        (["10", "9", "n/a"], None, ["10", "9", MISSING]),
        ([1999, 2000.0, 0], "decade", ["1990 to 1999", "2000 to 2009", MISSING]),
        (["1999-12-31T23:00:00Z", "2001", "3/4/2002", "20030405"], 2,
         ["1998 to 1999", "2000 to 2001", "2002 to 2003", "2002 to 2003"]),
        (["2020-01-05", "2020/2/7", "unknown"], None, ["2020-01", "2020-02", MISSING]),
        (["1991-03", "1992"], "month", ["1991-03", MISSING]),
        ([0.3, 0.29, -0.05], "0.1", ["0.3 to under 0.4", "0.2 to under 0.3", "-0.1 to under 0"]),
        ([5, 1500], 1000, ["0 to 999", "1000 to 1999"]),
        (["007", "7"], "none", ["007", "7"]),
        ([2**60, 2**60 + 1], None, [str(2**60), str(2**60 + 1)]),
        (["1", "2", "many"], None, ["1", "2", "many"]),
    ],
)  # fmt: skip
def test_bins(values, width, labels):
    bins, places = binned(Field.of("f", values), width)
    assert [bins[place].label for place in places] == labels


def test_many_numbers_get_a_few_round_bins_in_order():
    bins, _ = binned(Field.of("f", [*map(str, range(5, 120)), None]), None)
    assert [bin.label for bin in bins] == [f"{n} to {n + 9}" for n in range(0, 120, 10)] + [MISSING]
    assert bins[0].mean == 7


@pytest.mark.parametrize(
    ("values", "width"), [(["a"], "10"), ([1], "0"), ([1], "nan"), ([1], "month"), ([1990], "0.5")]
)
def test_bad_widths(values, width):
    with pytest.raises(InputError, match="--bin"):
        binned(Field.of("f", values), width)


DOCUMENTS = Documents([StudyDocuments(pa.table({
    "file": [f"/data/2024/{name}.txt" for name in ("1806-a", "b_19990102", "c/x12345", "d")],
    "Genre": ["news", "a=b' or 1=1 --", None, "fiction"],
    "when": ["2019-03-01", "2019-12-31", "2020", ""],
    "stars": ["10", "9", "2.0", None],
}))])  # fmt: skip


@pytest.mark.parametrize(
    ("conditions", "kept"),
    [
        (["genre = news"], [0]),
        (["genre='news'", "GENRE==fiction"], [0, 3]),
        (["genre=a=b' or 1=1 --"], [1]),
        (["genre!=news"], [1, 2, 3]),
        (["genre="], [2]),
        (["stars>9"], [0]),
        (["stars=2"], [2]),
        (["when<=2019", "when>2019-03"], [1]),
        (["when=2019"], [0, 1]),
        (["year<2000"], [0, 1]),
        (["file=c/x12345.txt"], [2]),
    ],
)
def test_conditions(conditions, kept):
    assert DOCUMENTS.passing(conditions).nonzero()[0].tolist() == kept


@pytest.mark.parametrize(
    ("condition", "message"),
    [
        ("genre", "not a condition"),
        ("gnre=news", "Did you mean Genre"),
        ("genre=nws", "Its values are .*'news'"),
        ("genre=news or True", "no document has"),
        ("genre>a", "needs a number or a date"),
        ("stars>99", "widen"),
    ],
)
def test_bad_conditions(condition, message):
    with pytest.raises(InputError, match=message):
        DOCUMENTS.passing([condition])


def documents_with(corpora=(), **columns):
    return Documents([StudyDocuments(pa.table(columns), corpora=corpora)])


def rows_where(documents, *conditions, **grouping):
    return documents.passing(conditions, **grouping).nonzero()[0].tolist()


def labels_of(field, width=None):
    bins, places = binned(field, width)
    return [bins[place].label for place in places]


SECONDS = [1420070399, 1420070400, 1425211200, 1451606400]
"""The last second of 2014, the first of 2015, noon on 1 March 2015, and the first of 2016."""


@pytest.mark.parametrize("name", ["created_utc", "publishedAt", "timestamp_ms", "date"])
@pytest.mark.parametrize("kind", [int, float, str])
@pytest.mark.parametrize("unit", [1, 10**3, 10**6, 10**9])
def test_timestamps_are_dates(name, kind, unit):
    documents = documents_with(**{name: [*(kind(s * unit) for s in SECONDS), kind(0), None]})
    for condition, rows in {
        ">=2015": [1, 2, 3],
        "<=2015": [0, 1, 2],
        "=2015": [1, 2],
        "=2015-03": [2],
        ">=201503": [2, 3],
        "<20150301": [0, 1],
        ">2015-03-01T11:59": [2, 3],
        ">2015-03-01T13:00+01:00": [3],
        f">{SECONDS[1] * unit}": [2, 3],
        f">={SECONDS[2] + 1}": [3],
        f"={SECONDS[2] * unit}": [2],
        ">0": [0, 1, 2, 3],
    }.items():
        assert rows_where(documents, name + condition) == rows, condition
    expected = ["2014", "2015", "2015", "2016", MISSING, MISSING]
    assert labels_of(documents.field(name), "year") == labels_of(documents.field(name)) == expected
    with pytest.raises(InputError, match="holds times since 1970"):
        documents.passing([f"{name}>=15"])


@pytest.mark.parametrize(
    ("values", "width", "labels"),
    [
        ([SECONDS[0], SECONDS[1] * 1000, SECONDS[3] + 0.5], "year", ["2014", "2015", "2016"]),
        (["false", "2014-05-01", str(SECONDS[1])], "year", [MISSING, "2014", "2015"]),
        ([-2208988800000, -315619200000, 86400000], "year", ["1900", "1960", "1970"]),
        ([201503011200, 201604020000], "month", ["2015-03", "2016-04"]),
        ([201503, 201604], "year", ["2015", "2016"]),
        ([20150301, 20160402], "year", ["2015", "2016"]),
        (SECONDS[1:2], 86400, ["1420070400 to 1420156799"]),
    ],
)
def test_other_spellings_of_times(values, width, labels):
    assert labels_of(Field.of("time", values), width) == labels


def test_large_numbers_stay_numbers_unless_a_date_is_asked_for():
    documents = documents_with(user_id=SECONDS, t=SECONDS, date=[42005, 42006, 42400, 42401])
    assert (
        rows_where(documents, "user_id>=2015") == rows_where(documents, "t>=2015.0") == [*range(4)]
    )
    assert rows_where(documents, f"t>{SECONDS[1]}") == rows_where(documents, "t>2015-01") == [2, 3]
    nanoseconds = documents_with(t=[SECONDS[1] * 10**9 + step for step in range(3)])
    assert rows_where(nanoseconds, f"t>{SECONDS[1] * 10**9}") == [1, 2]
    assert labels_of(documents.field("t")) == list(map(str, SECONDS))
    assert labels_of(documents.field("t"), "year") == ["2014", "2015", "2015", "2016"]
    for condition, message in [
        ("t>=2015", "ambiguous.*2015-01-01"),
        ("t<20150301", "ambiguous.*2015-03-01"),
        ("date>=2015", "neither dates nor times"),
        ("user_id>=2015-01-01", "needs a number or a date"),
    ]:
        with pytest.raises(InputError, match=message):
            documents.passing([condition])
    with pytest.raises(InputError, match="holds plain numbers"):
        binned(documents.field("user_id"), "year")


def test_written_dates_can_be_compared_with_a_timestamp():
    documents = documents_with(day=["2014-12-31", "2015-01-01T00:30+01:00", "2015-01-01 00:30:00"])
    assert rows_where(documents, f"day>={SECONDS[1]}") == [2]


@pytest.mark.parametrize(
    ("files", "years"),
    [
        (["2015/a.txt", "news/2016/03/b.txt", "c.txt"], ["2015", "2016", ""]),
        (["2015/a.txt", "2015/b.txt"], ["2015", "2015"]),
        (["2015/1001.txt", "2016/1002.txt"], ["2015", "2016"]),
        (["1800s/1806-a.txt", "1900s/1913-b.txt", "1900s/c.txt", "1999.txt"],
         ["1806", "1913", "1900", "1999"]),
    ],
)  # fmt: skip
def test_years_in_paths(files, years):
    field = documents_with(["corpus"], file=[f"/2024/corpus/{f}" for f in files]).field("year")
    assert [field.values[code] for code in field.codes] == years


def test_years_come_from_a_timestamp_but_not_from_above_the_corpus():
    files = [f"/2024/corpus-2023/{folder}/a.txt" for folder in "abcd"]
    assert rows_where(documents_with(file=files, date=SECONDS), "year=2015") == [1, 2]
    with pytest.raises(InputError, match="Try --by created_utc --bin year"):
        documents_with(["corpus-2023"], file=files, created_utc=SECONDS).field("year")


@pytest.mark.parametrize(
    ("corpora", "files", "shown", "folders"),
    [
        (["c"], ["/anna/c/a", "/anna/c/x/b"], ["a", "x/b"], ["c", "x"]),
        (["."], ["/anna/x/y/a", "/anna/z/w/b"], ["x/y/a", "z/w/b"], ["x/y", "z/w"]),
        (["/anna/a"], ["/anna/a"], ["a"], ["."]),
        (["~/news", "s3://bucket/blogs/*"], ["/home/anna/news/x/a", "s3://bucket/blogs/b"],
         ["news/x/a", "blogs/b"], ["news/x", "blogs"]),
        (["x/1/a", "x/2/a", "y/1/a"], ["/c/x/1/a", "/c/x/2/a", "/c/y/1/a"],
         ["x/1/a", "x/2/a", "y/1/a"], ["x/1", "x/2", "y/1"]),
    ],
)  # fmt: skip
def test_paths_leave_out_the_folders_above_the_corpus(corpora, files, shown, folders):
    documents = documents_with(corpora, file=files, folder=files)
    assert labels_of(documents.field("file"), "none") == shown
    assert labels_of(documents.field("folder"), "none") == folders


def test_conditions_take_the_names_of_groups():
    documents = documents_with(
        file=["/c/1806-Ada.txt", "/c/1913-Bo.txt", "/c/1950-Ada.txt", "/c/x"]
    )
    speakers, years = {"by": "FILE", "match": r"\d+-(\w+)"}, {"by": "file", "match": r"\d+"}
    assert rows_where(documents, "file=Ada", **speakers) == [0, 2]
    assert rows_where(documents, "file!=Ada", "file!=(missing)", **speakers) == [1]
    assert rows_where(documents, "file=Bo", "file=1806-Ada.txt", **speakers) == [0, 1]
    assert rows_where(documents, "file>=1900", **years) == [1, 2]
    assert rows_where(documents, "file=1900 to 1949", **years) == [1]
    assert rows_where(documents, "year=1900 to 1999") == [1, 2]
    with pytest.raises(InputError, match="Its values are 'Ada'"):
        rows_where(documents, "file=Cy", **speakers)
    with pytest.raises(InputError, match="whole values or the groups"):
        rows_where(documents_with(id=[2014001, 2015001]), "id>=2015", by="id", match=r"\d{4}")
