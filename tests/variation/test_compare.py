"""`aanspark compare` and the tables of shares, on corpora with planted differences."""

import json
import random
import re
import shutil
import subprocess
import sys
import tarfile
from collections import Counter
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import aanspark
from aanspark import InputError
from aanspark.cli.phrases import _shares
from aanspark.pipeline.planning import run_study
from aanspark.report.study.sections import flexibility_section
from aanspark.study.folder import StudyFolder
from tests.api.examples import blocks, run_commands
from tests.api.studies import SCRIPT, answer, command
from tests.corpora import PENN, UPOS, InProcess, small_settings
from tests.report.browser import assert_legible, assert_printable, browser, page  # noqa: F401

PAIRS = [("big", "old"), ("new", "red"), ("calm", "young"), ("odd", "tall")]


def sentence(number, *adjectives):
    words = [(f"v{number}", "verb"), ("the", "other")]
    words += [(word, "other" if word == "and" else "adj") for word in adjectives]
    rows = enumerate([*words, ("house", "noun")], 1)
    return (
        "".join(f"{n}\t{w}\t{w}\t{UPOS[c]}\t{PENN[c]}\t_\t0\tdep\t_\t_\n" for n, (w, c) in rows)
        + "\n"
    )


def planted():
    """Yield each document's number, genre and uses. The last four documents have no genre.

    Order is freer in reviews than in news, and reviews prefer the reverse of one pair.
    """
    rng = random.Random(0)
    for document in range(84):
        genre = None if document >= 80 else ["news", "review"][document % 2]
        uses = []
        for pair in rng.choices(PAIRS, k=8):
            chance = 0.02 if genre == "news" else 0.97 if pair == PAIRS[0] else 0.4
            uses.append(pair[::-1] if rng.random() < chance else pair)
        yield document, genre, uses


def study_of(base, name, files, **changes):
    (base / f"{name}-corpus").mkdir()
    for file, text in files.items():
        (base / f"{name}-corpus" / file).write_text(text)
    settings = small_settings(base / f"{name}-corpus", **changes)
    run_study(settings, base / name, until="frequencies", cluster=InProcess())
    return base / name


def speeches():
    files = {}
    for document, genre, uses in planted():
        text = f"# newdoc id = {SCRIPT}{document % 2}\n"
        if genre:
            text += f"# meta::genre = {genre}\n"
        text += "".join(sentence(f"{document}x{n}", *use) for n, use in enumerate(uses))
        for other in (("other", "big"), ("big", "big"), ("big", "and", "old")):
            text += sentence(document, *other)
        text += sentence("same", "quiet", "wooden")
        files[f"{1800 + 2 * document}-Speaker-1.conllu"] = text
    return files


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    return study_of(tmp_path_factory.mktemp("compare"), "demo", speeches())


def naive(documents):
    """Return flexibility straight from its definition, use by use."""
    chances = []
    for document, _, uses in documents:
        for use in uses:
            others = [
                [u for u in its if {*u} == {*use}] for d, _, its in documents if d != document
            ]
            if shares := [np.mean([u != use for u in other]) for other in others if other]:
                chances.append(np.mean(shares))
    return np.mean(chances)


def test_groups_pairs_and_sentences(study, tmp_path):
    printed = command("compare", study, "--by", "genre", "--out", tmp_path)
    news, review, missing = groups = pq.read_table(tmp_path / "groups.parquet").to_pylist()
    assert [g["group"] for g in groups] == ["news", "review", "(missing)"]
    assert "too small to tell" in printed
    for group, genre in zip(groups, ["news", "review", None], strict=True):
        members = [document for document in planted() if document[1] == genre]
        assert (group["documents"], group["tokens"]) == (len(members), 61 * len(members))
        assert group["phrases"] == 8 * len(members) + (genre == "news")  # The repeated sentence.
        assert group["rate"] == pytest.approx(9e6 / 61)
        assert group["flexibility"] == pytest.approx(naive(members))
    assert news["flexibility_high"] < review["flexibility_low"]
    assert review["difference"] == pytest.approx(-news["difference"])
    assert review["p_adjusted"] == review["p"] < 0.001
    assert (missing["flexibility_low"], missing["shared_pairs"], missing["p"]) == (None, 0, None)

    found = aanspark.compare(aanspark.open_study(study), by="genre")
    assert found.groups.to_pylist() == groups
    turned = [row for row in found.pairs.to_pylist() if row["reversed"]]
    assert [{row["first"], row["second"]} for row in turned] == [{"big", "old"}] * 2
    counts = Counter((genre, *use) for _, genre, uses in planted() for use in uses)
    for row in found.pairs.to_pylist():
        assert row["count"] == counts[row["group"], row["first"], row["second"]]
        assert row["reverse_count"] == counts[row["group"], row["second"], row["first"]]
    quotes = {
        (s["group"], s["text"][s["start"] : s["end"]]) for s in found.sentences.to_pylist()[:4]
    }
    assert quotes == {("news", "big old house"), ("review", "old big house")}


def test_the_answer_the_ranks_and_the_influential_pairs_are_shown(study, tmp_path):
    printed = command("compare", study, "--by", "genre", "--out", tmp_path)
    news, review, missing = pq.read_table(tmp_path / "groups.parquet").to_pylist()
    assert [(group["rank"], group["verdict"]) for group in (review, news, missing)] == [
        (1, "freer"), (2, "stricter"), (None, None),
    ]  # fmt: skip
    assert re.search(r"1 +review .*% to .*<0.001 +freer\n +2 +news .* stricter\n", printed)
    for sentence in (
        "For the same words, order is freer in review than in news.",
        f"at an equal size of {min(news['size'], review['size'])} uses",
        "Groups prefer opposite orders of 1 pair.",
    ):
        assert sentence in printed
        assert sentence in (tmp_path / "report.html").read_text()

    influences = pq.read_table(tmp_path / "influences.parquet").to_pylist()
    of_test = [r for r in influences if (r["group"], r["figure"]) == ("review", "difference")]
    assert {(row["first"], row["second"]) for row in of_test} == set(PAIRS[1:])
    assert sum(row["effect"] for row in of_test) == pytest.approx(review["difference"])
    assert f"make review freer: {of_test[0]['first']} {of_test[0]['second']}, " in printed
    for row in influences:
        words, votes = (row["first"], row["second"]), Counter()
        for _, genre, uses in planted():
            for use in [use for use in uses if {*use} == {*words}][:1]:
                side = "other_" if (genre or "(missing)") != row["group"] else ""
                votes[side + ("texts" if use == words else "reverse_texts")] += bool(
                    genre or not side
                )
        assert all(row[name] == count for name, count in votes.items())


def test_a_tiny_group_does_not_set_the_size_and_the_user_can(study):
    found = aanspark.compare(study, by="year", bin=160)
    large, small = found.groups.to_pylist()
    assert found.size == large["size"] == small["size"]
    found = aanspark.compare(study, by="year", bin=1810)
    small, large = found.groups.to_pylist()
    assert small["size"] < found.size == large["size"]
    assert "own size" in small["note"]
    assert found.size_sentence.endswith("may look stricter: 0 to 1809.")
    assert aanspark.compare(study, by="genre", size=12).groups["size"].to_pylist() == [12] * 3


def test_other_uses_can_be_chosen(study):
    def phrases(**options):
        return sum(aanspark.compare(study, by="folder", **options).groups["phrases"].to_pylist())

    assert phrases(kinds="adj, quantifier") == phrases(kinds=["any"]) == phrases() + 84
    assert (phrases(pattern="coordinated"), phrases(kinds="noun")) == (84, 0)
    assert phrases(where="genre=review") == 320


def test_the_studys_own_figure_and_the_shares(study):
    opened = aanspark.open_study(study)
    [row] = opened.table("flexibility").to_pylist()
    assert row["flexibility"] == pytest.approx(naive(list(planted())))
    strongest = {*row["influential_pairs"].split(", ")[0].split()}
    without = [(d, g, [use for use in uses if {*use} != strongest]) for d, g, uses in planted()]
    assert row["flexibility"] - row["largest_influence"] == pytest.approx(naive(without))
    assert f"{naive(without):.2%}" in flexibility_section(StudyFolder.open(study))
    assert (row["phrases"], row["pairs"], row["texts"]) == (673, 5, 84)
    usual, other = (answer("phrase", study, text) for text in ("new red house", "red new house"))
    documents = [[use for use in uses if "red" in use] for _, _, uses in planted()]
    votes = [uses.count(("new", "red")) / len(uses) for uses in documents if uses]
    expected = (sum(votes) + row["prior"]) / (len(votes) + 2 * row["prior"])
    assert usual["pair_share"]["share"] == pytest.approx(expected)
    assert usual["share"]["texts"] == len(votes)
    assert usual["share"]["low"] == pytest.approx(1 - other["share"]["high"])
    assert other["share"]["verdict"] == "the reverse is preferred"
    assert "cannot tell" in command("phrase", study, "quiet wooden house")
    assert opened.phrase("big and old house").pair_share is None


@pytest.mark.parametrize(
    ("low", "high", "shown"),
    [(0.9996, 1, "0.999 to 1.000"), (0, 0, "0.000 to 0.001"), (0.2508, 0.7501, "0.250 to 0.751")],
)
def test_a_printed_interval_is_never_narrower_than_the_real_one(low, high, shown):
    share = SimpleNamespace(share=low, low=low, high=high, texts=6, verdict="")
    rows = _shares(SimpleNamespace(pattern="aan", share=share, pair_share=None))
    assert rows[1][2] == shown


def test_two_studies_one_of_them_a_single_file(study, tmp_path):
    rng = random.Random(0)
    text = "".join(sentence(n, *rng.sample(PAIRS[n % 4], 2)) for n in range(1400))
    files = {"all.conllu": text + sentence(0, *PAIRS[0]) + sentence(0, *PAIRS[0][::-1])}
    whole = study_of(tmp_path, "whole", files, counting__distinct_sentences=False)
    shutil.rmtree(whole / "corpus")
    found = aanspark.compare(study, whole, out=tmp_path / "out")
    first, second = found.groups.to_pylist()
    assert (first["group"], second["group"]) == ("demo", "whole")
    assert (second["documents"], second["texts"], second["phrases"]) == (1, 7, 1402)
    assert second["flexibility_low"] < 0.5 < second["flexibility_high"] < 0.6
    assert "passage of about 200 sentences" in found.notes[0]
    assert aanspark.open_study(whole).table("flexibility")["cut_files"].to_pylist() == [1]
    labels = aanspark.compare(study, whole, by="genre").groups["group"].to_pylist()
    assert labels == ["demo: news", "demo: review", "demo: (missing)", "whole: (missing)"]


def test_only_the_needed_columns_of_documents_are_read(study, monkeypatch):
    read_table, requests = StudyFolder.table, []

    def spy(folder, name, columns=None, where=None):
        requests.append((name, columns and set(columns)))
        return read_table(folder, name, columns, where)

    monkeypatch.setattr(StudyFolder, "table", spy)
    assert len(aanspark.compare(study, by="GENRE", where="year<1900").groups) == 2
    assert ("documents", {"file", "tokens", "sentences", "genre"}) in requests
    assert ("documents", None) not in requests
    with pytest.raises(InputError, match=r"Did you mean genre\? There are: document, .*genre"):
        aanspark.compare(study, by="genres")


def test_without_the_stored_corpus_only_the_sentences_are_missing(study, tmp_path):
    copy = shutil.copytree(study, tmp_path / "copy", ignore=shutil.ignore_patterns("corpus"))
    found = aanspark.compare(copy, by="genre")
    assert (len(found.pairs) > 0, len(found.sentences)) == (True, 0)
    assert "lacks its folder corpus" in found.notes[-1]


def test_a_corpus_without_stacks(tmp_path):
    bare = study_of(tmp_path, "bare", {"a.conllu": sentence(1, "big")})
    [row] = aanspark.compare(bare, by="file", out=tmp_path / "out").groups.to_pylist()
    assert (row["group"], row["phrases"], row["flexibility"]) == ("a.conllu", 0, None)
    assert aanspark.open_study(bare).phrase("big big house").share is None


def test_refusals(study, tmp_path, monkeypatch):
    aanspark.compare(study, by="genre", out=tmp_path)
    monkeypatch.setattr("aanspark.variation.comparing.grouping.MOST_GROUPS", 50)
    for options, message in [
        ({"out": tmp_path}, "--force"),
        ({"out": study, "force": True}, "is a study"),
        ({"by": None}, "Name a field"),
        ({"by": "file", "out": tmp_path / "new"}, "84 groups"),
        ({"size": 0}, "whole number of uses"),
        ({"size": "many"}, "whole number of uses"),
        ({"match": "("}, "not a valid regular expression"),
        ({"match": "x"}, "finds nothing"),
        ({"pattern": "an"}, "Choose from: aan"),
        ({"kinds": "adjs"}, "choose from noun"),
    ]:
        with pytest.raises(InputError, match=message):
            aanspark.compare(study, **{"by": "genre"} | options)
    assert not (tmp_path / "new").exists()
    with pytest.raises(InputError, match="given twice"):
        aanspark.compare(study, f"{study}/../demo/")
    with tarfile.open(Path(__file__).parents[1] / "fixtures/study-format-1.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    with pytest.raises(InputError, match=r"earlier aanspark.*`aanspark run .* adds it"):
        aanspark.compare(tmp_path / "study", by="file")


def test_it_loads_neither_spark_nor_a_compiler(study):
    program = """import sys, aanspark
aanspark.compare(sys.argv[1], by="genre")
print({"pyspark", "numba"} & set(sys.modules))"""
    assert subprocess.check_output([sys.executable, "-c", program, study], text=True) == "set()\n"


def test_the_manual_and_the_page(study, tmp_path, monkeypatch, page):  # noqa: F811
    for name in ("out/demo", "out/study", "out/other"):
        shutil.copytree(study, tmp_path / name)
    monkeypatch.chdir(tmp_path)
    for block in blocks("comparing.md", "sh"):
        run_commands(block)
    for block in blocks("comparing.md", "python"):
        exec(block, {})
    periods = pq.read_table("out/periods/groups.parquet")
    assert periods["group"].to_pylist() == [f"{y} to {y + 49}" for y in range(1800, 2000, 50)]
    assert periods["documents"].to_pylist() == [25, 25, 25, 9]
    page.set_viewport_size({"width": 375, "height": 700})
    page.goto((tmp_path / "out/periods/report.html").as_uri())
    assert page.locator(".plots > svg").count() == 3
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    assert_legible(page)
    command("compare", study, "--by", "id", "--out", "ids")
    page.goto((tmp_path / "ids/report.html").as_uri())
    assert f"freer in {SCRIPT}1" in page.text_content("#answer")
    assert page.locator("img").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    assert_printable(page)


def post(number, site, text=None, **fields):
    """Return a JSON record with private fields. Blogs reverse the order that others use."""
    words = "old big" if site == "blog" else "big old"
    record = {
        "text": text or f"They saw the {words} house on day {number}.",
        "site": site,
        "created_utc": 1420070400 + 86400 * (number - 10),
        "email": f"writer{number}@example.org",
        "ip": f"192.0.2.{number}",
        "url": f"https://writer:hunter2@example.org/{number}",
    }
    return json.dumps(record | fields) + "\n"


@pytest.fixture(scope="module")
def posts(tmp_path_factory):
    """Two corpora in different places. Blogs copy three news items, and mirrors copy two."""
    base = tmp_path_factory.mktemp("private-home")
    news = [post(number, "news") for number in range(20)]
    texts = [json.loads(line)["text"] for line in news]
    blogs = [post(number, "blog") for number in range(20)]
    blogs += [post(30, "blog", text) for text in texts[:3]]
    blogs += [post(31, "blog", f"{texts[0]} We agree.")]
    blogs += [post(32, "=<b>mirror", text, ip=7, created_utc="soon") for text in texts[:2]]
    corpora = [base / "private-one/papers", base / "private-two/web"]
    for folder, lines in zip(corpora, (news, blogs), strict=True):
        folder.mkdir(parents=True)
        (folder / "posts.jsonl").write_text("".join(lines))
    run_study(small_settings(*corpora), base / "study", until="frequencies", cluster=InProcess())
    return base / "study"


def counts_of(comparison, *names):
    return {row["group"]: tuple(map(row.get, names)) for row in comparison.groups.to_pylist()}


def test_each_group_shows_its_copies_and_repeats(posts, tmp_path):
    printed = command("compare", posts, "--by", "site", "--out", tmp_path)
    expected = {
        "=<b>mirror": (0, 0, 0, 2, 0),
        "blog": (21, 213, 20, 3, 1),
        "news": (20, 200, 20, 0, 0),
    }
    names = ["documents", "tokens", "phrases", "copies", "repeats"]
    written = SimpleNamespace(groups=pq.read_table(tmp_path / "groups.parquet"))
    assert counts_of(written, *names) == expected
    lines = [line.split()[:6] for line in printed.splitlines()[:4]]
    assert lines == [["group", *names], *([g, *map(str, row)] for g, row in expected.items())]
    assert printed.splitlines()[2].split()[6:] == ["21", f"{1e6 * 21 / 213:,.0f}"]  # The stacks.
    html = (tmp_path / "report.html").read_text()
    cells = re.findall(r'<td class="number">(\d+)', html.partition('id="copies"')[2])
    assert cells[:12] == ["0", "2", "0", "0", "21", "3", "20", "1", "20", "0", "20", "0"]
    assert "<b>mirror" not in html

    by_year = aanspark.compare(posts, by="created_utc", bin="year", out=tmp_path / "years")
    assert counts_of(by_year, "documents", "copies") == {
        "2014": (20, 0), "2015": (21, 3), "(missing)": (0, 2),
    }  # fmt: skip
    later = aanspark.compare(posts, by="folder", where="created_utc>=2015")
    assert counts_of(later, "documents", "copies") == {"papers": (10, 0), "web": (11, 3)}
    with pytest.raises(InputError, match="is a copy of an earlier one"):
        aanspark.compare(posts, by="site", where="site='=<b>mirror'")


def test_groups_of_copies_do_not_count_towards_the_limit(posts, monkeypatch):
    monkeypatch.setattr("aanspark.variation.comparing.grouping.MOST_GROUPS", 2)
    comparison = aanspark.compare(posts, by="site")
    assert counts_of(comparison, "copies") == {"blog": (3,), "news": (0,)}
    assert "They have 2 documents" in comparison.notes[0]


def test_copies_stored_without_metadata_are_placed_only_by_their_paths(posts, tmp_path):
    earlier = shutil.copytree(posts, tmp_path / "earlier")
    for part in (earlier / "copies.parquet").glob("*.parquet"):
        pq.write_table(pq.read_table(part).drop_columns("fields"), part)
    by_folder = aanspark.compare(earlier, by="folder")
    assert counts_of(by_folder, "copies") == {"papers": (0,), "web": (5,)}
    by_site = aanspark.compare(earlier, by="site", out=tmp_path / "out")
    assert counts_of(by_site, "copies") == {"blog": (None,), "news": (None,)}
    assert "left out 5 copied documents" in by_site.notes[0]


@pytest.mark.parametrize("by", ["site", "file", "folder", None])
def test_nothing_private_is_written(posts, tmp_path, by):
    if by:
        assert len(aanspark.compare(posts, by=by, out=tmp_path).sentences)
    else:
        aanspark.mirror(posts, out=tmp_path)
    written = (tmp_path / "report.html").read_text()
    for table in map(pq.read_table, tmp_path.glob("*.parquet")):
        written += f"{table.to_pylist()} {table.schema.metadata}"
    for secret in ("private-", "example.org", "hunter2", "192.0.2", "created_utc", "pytest-"):
        assert secret not in written


def test_force_replaces_only_an_earlier_result_of_the_same_command(posts, tmp_path):
    out = tmp_path / "out"
    groups = aanspark.compare(posts, by="site", out=out).groups
    pq.write_table(
        groups.select(range(groups.column_names.index("copies"))), out / "groups.parquet"
    )
    (out / "notes.txt").write_text("mine")
    aanspark.compare(posts, by="folder", out=out, force=True)
    assert pq.read_table(out / "groups.parquet")["group"].to_pylist() == ["papers", "web"]
    assert (out / "notes.txt").read_text() == "mine"
    with pytest.raises(InputError, match=r"report\.html is not part of an earlier aanspark mirror"):
        aanspark.mirror(posts, out=out, force=True)
    (out / "report.html").write_text("<p>My page</p>")
    with pytest.raises(InputError, match=r"report\.html is not part"):
        aanspark.compare(posts, by="site", out=out, force=True)
    pq.write_table(pa.table({"first": ["mine"]}), out / "sentences.parquet")
    with pytest.raises(InputError, match=r"sentences\.parquet is not part"):
        aanspark.compare(posts, by="site", out=out, force=True)
    assert (out / "report.html").read_text() == "<p>My page</p>"
