"""Lines, samples, files, groups, fillers and pairs."""

import math
import re
import shutil
import unicodedata
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2_contingency

import aanspark
from aanspark import InputError
from aanspark.study.query import hits, lines
from aanspark.variation.flexibility.estimates import rate
from tests.api.studies import answer, command
from tests.pipeline.test_stored_studies import unpacked
from tests.search.corpus import SENTENCES, has, naive_hits, spans, study_in

QUERY = 'a:[pos="adj"]+ [pos="noun"]+'
EXPECTED = naive_hits([(has("pos", "adj"), 1, None), (has("pos", "noun"), 1, None)])


@pytest.fixture(autouse=True)
def _small_pieces(monkeypatch):
    monkeypatch.setattr(hits, "_BATCH_CELLS", 2000)
    monkeypatch.setattr(lines, "_TOKENS_AT_ONCE", 500)


def sides(number, start, stop):
    words = [token.word for token in SENTENCES[number].tokens]
    return words[:start], words[start:stop], words[stop:]


@pytest.mark.parametrize("sort", [None, "left", "match", "right"])
def test_all_hits_are_sorted_before_the_first_are_shown(study, tmp_path, sort):
    def key(hit):
        left, match, right = sides(*hit)
        words = {None: [], "left": left[::-1], "match": match, "right": right}[sort][:5]
        return [unicodedata.normalize("NFD", w.lower()).encode("ascii", "ignore") for w in words]

    ordered, file = sorted(EXPECTED, key=key), tmp_path / "hits.parquet"
    result = study.search(QUERY, sort=sort, limit=25, out=file)
    assert (result.count, spans(result)) == (len(EXPECTED), ordered[:25])
    rows = pd.read_parquet(file)
    written = rows[["left", "match", "right", "document", "genre"]].to_numpy().tolist()
    assert written == [[*map(" ".join, sides(*h)), *SENTENCES[h[0]][1:]] for h in ordered]
    assert set(rows.match_field) == {"ours"}
    assert set(rows.file) == {"0.conllu", "1.conllu", "2.conllu"}


def test_a_sample_is_even_and_depends_only_on_the_seed(study, tmp_path):
    sample = spans(study.search(QUERY, sample=30, out=tmp_path / "sample.csv", limit=99))
    assert len(set(sample)) == len(pd.read_csv(tmp_path / "sample.csv")) == 30
    assert set(sample) < set(spans(study.search(QUERY, sample=60, sort="left"))) < set(EXPECTED)
    assert sample == spans(study_in(tmp_path, spark__partitions=1).search(QUERY, sample=30))
    assert spans(study.search(QUERY, sample=10**9)) == EXPECTED
    drawn = [hit for seed in range(6) for hit in spans(study.search(QUERY, sample=100, seed=seed))]
    assert len(set(drawn)) > 300
    assert np.mean([EXPECTED.index(hit) for hit in drawn]) / len(EXPECTED) == pytest.approx(
        0.5, abs=0.04
    )


def test_a_file_is_safe_to_open_and_replaces_nothing(study, tmp_path):
    file = tmp_path / "hits.CSV"
    study.search('"-x"', context=1, out=file)
    study.search('"none"', out=tmp_path / "none.csv", sort="left")
    assert pd.read_csv(file)[["left", "match"]].to_numpy().tolist() == [["a.b", "'-x"]]
    assert list(pd.read_csv(tmp_path / "none.csv")) == list(pd.read_csv(file))
    with pytest.raises(InputError, match="--force"):
        study.search("big", out=file)
    with pytest.raises(InputError, match="never replaced"):
        study.search("big", out=str(study.folder.root / "sources.parquet"), force=True)


def test_groups_have_their_own_hits_tokens_and_intervals(study):
    result = study.search(QUERY, by="Genre", where=["year>=1993", "genre != =1+1"])
    assert [group.group for group in result.groups] == ["news", "tales"]
    for group in result.groups:
        tokens, counts = Counter(), Counter(SENTENCES[hit[0]].document for hit in EXPECTED)
        for sentence in SENTENCES:
            if sentence.genre == group.group and sentence.document >= 3:
                tokens[sentence.document] += len(sentence.tokens)
        counts = np.array([counts[document] for document in tokens])
        assert (group.documents, group.tokens, group.count) == (9, tokens.total(), counts.sum())
        figures = rate(counts, np.array([*tokens.values()])).columns("").values()
        assert [group.per_million, group.low, group.high] == pytest.approx(
            [1e6 * x for x in figures]
        )
    assert result.count == sum(group.count for group in result.groups)
    assert result.tokens == sum(group.tokens for group in result.groups)
    decades = study.search("zebra", by="year", bin="decade").groups
    assert [(g.group[:4], g.count, g.low) for g in decades] == [
        (y, 0, 0) for y in ("1990", "2000", "2010")
    ]
    assert all(group.high > 0 for group in decades)


def test_skipped_repeats_are_neither_hits_nor_tokens(study, tmp_path):
    skipping = study_in(tmp_path, counting__skip_duplicates=True)
    assert (study.search("see the end").count, skipping.search("see the end").count) == (3, 1)
    result = skipping.search("[]", by="genre", fillers=1, limit=99)
    assert result.count == result.tokens < study.tokens
    assert {group.per_million for group in result.groups} == {1e6}
    assert all(filler.count == filler.frequency for filler in result.fillers)


@pytest.mark.parametrize(("slot", "genre"), [("a", None), (1, "news")])
def test_fillers_are_counted_once_and_scored(study, slot, genre):
    searched = {n for n, sentence in enumerate(SENTENCES) if genre in (None, sentence.genre)}
    places = {(n, at) for n, start, stop in EXPECTED if n in searched for at in range(start, stop)}
    in_slot = Counter(t.lemma for n, at in places if (t := SENTENCES[n].tokens[at]).pos == "adj")
    words = Counter((t.lemma, t.pos) for n in searched for t in SENTENCES[n].tokens)
    fillers = study.search(QUERY, fillers=slot, where=[f"genre={genre}"] * bool(genre)).fillers
    assert {filler.lemma: filler.count for filler in fillers} == in_slot
    assert fillers == sorted(fillers, key=lambda filler: -filler.log_dice)
    for filler in fillers:
        both, word, total = filler.count, words[filler.lemma, "adj"], in_slot.total()
        table = [[both, total - both], [word - both, words.total() - total - word + both]]
        g2 = chi2_contingency(table, correction=False, lambda_="log-likelihood").statistic
        assert (filler.frequency, filler.log_likelihood) == (word, pytest.approx(g2))
        assert filler.log_dice == pytest.approx(14 + math.log2(2 * both / (total + word)))


def test_an_optional_slot_counts_only_where_it_is_filled(study):
    fillers = study.search('"Mice" @[]?', fillers="@", sort="count").fillers
    assert [(filler.lemma, filler.count) for filler in fillers] == [("do", 1)]
    assert study.search('"zebra" []', fillers=2).fillers == []


def test_a_pair_is_found_in_both_orders_or_in_its_rarer_one(study):
    uses = study.table("occurrences").to_pandas().query("pattern == 'aan' and between == 0")
    uses = uses[uses.first_graded.isna()]
    graded = study.search("old bigger", pair=True)
    assert [(order.first, order.count) for order in graded.orders] == [("old", 0), ("bigger", 1)]
    usual, rare = (
        uses[(uses["first"] == first) & (uses["second"] == second)]
        for first, second in (("big", "old"), ("old", "big"))
    )
    both = study.search("Old big", pair=True, limit=99)
    assert [order.count for order in both.orders] == [len(rare), len(usual)]
    assert both.count == len(rare) + len(usual) > 2 * len(rare) > 0
    for text in ("big old", "old big"):
        result = study.search(text, rarer=True)
        assert [hit.sentence_number for hit in result.hits] == sorted(rare.sentence)
        assert all(hit.match.lower().startswith("old big ") for hit in result.hits)
    in_news = study.search("big old", pair=True, where="genre=news")
    assert in_news.count == sum(document % 3 == 0 for document in [*usual.document, *rare.document])

    phrase = study.phrase("old big")
    assert (phrase.count, phrase.reverse, phrase.reverse_count) == (
        len(rare),
        "big old",
        len(usual),
    )
    assert phrase.nouns == Counter(rare.noun)
    assert phrase.pair_share.share < 0.5
    assert study.phrase("big light").nouns is None  # This is an AN, unless the class is given.
    assert study.phrase("big light/adj").reverse == "light big"
    assert "any noun" in command("phrase", study.folder.root, "old", "big")
    assert "[old big " in command("examples", study.folder.root, "old", "big").lower()


def test_the_command_aligns_its_lines(study):
    root = study.folder.root
    *shown, _, total, _ = command("search", root, QUERY, "--sample", 9).splitlines()
    assert len(shown) == 9
    assert len({line.index("[") for line in shown}) == 1
    assert total.startswith(f"{len(EXPECTED):,} hits in {study.tokens:,} tokens")
    assert answer("search", root, QUERY, "--limit", 1)["count"] == len(EXPECTED)
    tables = command("search", root, QUERY, "--by", "genre", "--fillers", "a")
    assert re.search(r"per million +95% interval.*logDice", tables, re.S)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sort": "logdice"}, "left, match, right"),
        ({"fillers": "b"}, "from 1 to 2"),
        ({"sample": 0}, "from 1 up"),
        ({"bin": 10}, "--by"),
        ({"by": "gnere"}, "Did you mean genre"),
        ({"where": "genre=poems"}, "no document has"),
        ({"pair": True, "pattern": "ana"}, "no record of the pattern"),
        ({"out": "hits.xlsx"}, "must end in"),
    ],
)
def test_bad_options_are_refused(study, options, message):
    with pytest.raises(InputError, match=message):
        study.search("big old", **options)


@pytest.mark.parametrize("version", [1, 2])
def test_an_old_study_is_searched(tmp_path, version):
    study = aanspark.open_study(unpacked(version, tmp_path))
    assert study.search("[]").count == study.tokens
    result = study.search('"old" [lemma="wooden"] "boats?"', fillers=2, out=tmp_path / "hits.csv")
    assert (
        result.count
        == result.fillers[0].count
        == len(rows := pd.read_csv(tmp_path / "hits.csv"))
        == 4
    )
    assert rows.document.isna().all() == (version == 1)
    assert not rows.file.str.contains("/").any()
    assert study.search("wooden old", pair=True).orders[1].count >= 4
    if version == 1:
        with pytest.raises(InputError, match="no record of documents"):
            study.search("boat", by="file")


def test_a_study_without_its_corpus_says_so(study, tmp_path):
    folder = shutil.copytree(str(study.folder.root), tmp_path / "study")
    shutil.rmtree(folder / "corpus")
    with pytest.raises(InputError, match="tokenized corpus are missing"):
        aanspark.open_study(folder).search("big")
    aanspark.export_observations(folder, tmp_path / "uses.csv")
    assert pd.read_csv(tmp_path / "uses.csv").sentence.isna().all()
