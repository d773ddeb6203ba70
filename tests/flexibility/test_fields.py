import pyarrow as pa
import pytest

from aanspark.comparing.fields import Documents, Field
from aanspark.comparing.groups import MISSING, binned
from aanspark.errors import InputError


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
    assert [own.label for own in bins] == [f"{n} to {n + 9}" for n in range(0, 120, 10)] + [MISSING]
    assert bins[0].mean == 7


@pytest.mark.parametrize(
    ("values", "width"), [(["a"], "10"), ([1], "0"), ([1], "nan"), ([1], "month"), ([1990], "0.5")]
)
def test_bad_widths(values, width):
    with pytest.raises(InputError, match="--bin"):
        binned(Field.of("f", values), width)


DOCUMENTS = Documents([pa.table({
    "file": [f"/data/2024/{name}.txt" for name in ("1806-a", "b_19990102", "c/x12345", "d")],
    "Genre": ["news", "a=b' or 1=1 --", None, "fiction"],
    "when": ["2019-03-01", "2019-12-31", "2020", ""],
    "stars": ["10", "9", "2.0", None],
})])  # fmt: skip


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
        ("genre", "no condition"),
        ("gnre=news", "Did you mean Genre"),
        ("genre=nws", "Its values are .*'news'"),
        ("genre=news or True", "no document has"),
        ("genre>a", "needs a number or a date"),
        ("stars>99", "Loosen"),
    ],
)
def test_bad_conditions(condition, message):
    with pytest.raises(InputError, match=message):
        DOCUMENTS.passing([condition])
