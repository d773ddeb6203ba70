"""The column `stack`, and the statistics that go by it."""

import random
from collections import Counter

import pytest

from aanspark.base.errors import InputError
from aanspark.language.loading import load_language
from aanspark.pipeline.planning import run_study
from aanspark.study.query.stacks import stack_counts
from aanspark.study.query.uses import Selection, read_uses, uses_in_batches
from aanspark.variation.bracketing.triples import read_phrases
from tests.corpora import InProcess, small_settings
from tests.naive_stacks import Twin

_TAGS = {"a": "ADJ", "n": "NOUN", "p": "PROPN", "x": "X"}
_LEMMAS = {"largest": "large", "higher": "high", "best": "good", "bigger": "big"}


def study_of(folder, phrases, until="frequencies", filler=0, **changes):
    """Study phrases such as "big/a car/n", each in a sentence and a document of its own."""
    folder.mkdir(exist_ok=True)
    lines = []
    for number, phrase in enumerate([*phrases, *["so/x " * 100] * filler]):
        lines.append(f"# newdoc id = {number}")
        for place, token in enumerate(f"so/x {phrase} n{number}/x".split(), 1):
            form, tag = token.split("/")
            lemma = _LEMMAS.get(form, form.lower())
            lines.append(f"{place}\t{form}\t{lemma}\t{_TAGS[tag]}\t_\t_\t0\tdep\t_\t_")
        lines.append("")
    (folder / "corpus.conllu").write_text("\n".join(lines) + "\n")
    settings = small_settings(folder / "corpus.conllu", **changes)
    return run_study(settings, folder / "out", until=until, cluster=InProcess())


def rows_of(study):
    return study.table("occurrences").to_pylist()


def aan(words):
    first, second, *nouns = words.split()
    return f"{first}/a {second}/a " + " ".join(f"{noun}/n" for noun in nouns)


def reverse(words):
    first, second, *nouns = words.split()
    return " ".join([second, first, *nouns])


ENGLISH = {
    "big red car": True,
    "little old man": True,  # WordNet has "old man", in its literal sense.
    "small white house": True,  # And a butterfly, the small white.
    "lovely new garden shed": True,
    "pink blorpy zib market": True,  # The corpus has both adjectives with "market".
    "big greasy meat pie": True,
    "big red fire truck": True,
    "commercial real estate": False,
    "recent high school graduate": False,
    "African American writer": False,
    "early 20th century": False,
    "single largest grant": False,
    "best possible way": False,
    "dark blue car": False,
    "nice looking sailor": False,
    "gross domestic product": False,
    "Royal Zorbish Navy": False,
    "pink blorpy market zib": False,
    "zorby quaggy car": False,  # The corpus hyphenates them.
    "big snarky wug": False,  # A term of the corpus.
    "big snarky car": True,
}
EVIDENCE = [
    *["snarky/a wug/n"] * 12,
    *["zorby-quaggy/a car/n", "blorpy/a market/n", "pink/a market/n"] * 3,
]


def test_each_rule_gives_both_orders_the_same_verdict(tmp_path):
    wanted = ENGLISH | {reverse(words): verdict for words, verdict in ENGLISH.items()}
    study = study_of(tmp_path, [*map(aan, wanted), *EVIDENCE], filler=10)
    phrases = list(wanted)
    rows = [row for row in rows_of(study) if row["position"] == 1 and not row["between"]]
    assert {phrases[row["sentence"]]: row["stack"] for row in rows} == wanted


def test_italian_takes_its_terms_from_its_corpus(tmp_path):
    wanted = {
        "opinione/n pubblico/a europeo/a": False,
        "opinione/n europeo/a pubblico/a": False,
        "nuovo/a opinione/n pubblico/a": False,
        "vestito/n verde/a scuro/a": False,
        "Partito/n popolare/a europeo/a": False,
        "partito/n popolare/a europeo/a": True,
        "trasporto/n pubblico/a europeo/a": True,
        "nuovo/a trasporto/n pubblico/a": True,
        "opinione/n pubblico/a e/x privato/a": True,
    }
    phrases = [*wanted, *["opinione/n pubblico/a di/x"] * 10]
    study = study_of(tmp_path, phrases, filler=10, reading__language="it")
    assert {phrases[row["sentence"]]: row["stack"] for row in rows_of(study)} == wanted


def random_phrases(seed, language="en"):
    """Return lists of modifiers and of nouns, from words that meet every rule."""
    rng = random.Random(seed)
    adjectives = {
        "en": "big red dark real high single largest lovely new zorby quaggy snarky looking Odd",
        "it": "verde scuro anti zorbo quaggo snarko grande nuovo",
    }[language].split()
    nouns = ["car", "estate", "school", "fire", "truck", "Hall", "wug", "red"]
    phrases = [(["snarky" if language == "en" else "snarko"], ["wug"])] * rng.choice([9, 60])
    phrases += [(["zorby-quaggy"], ["car"])] * rng.randrange(6)
    for _ in range(350):
        modifiers = rng.sample(adjectives, rng.choice([1, 1, 2, 2, 3]))
        phrases.append((modifiers, rng.sample(nouns, rng.choice([1, 1, 2]))))
    return phrases


def spelt(modifiers, nouns, before=None):
    words = [f"{modifier}/a" for modifier in modifiers]
    before = len(words) if before is None else before
    return " ".join([*words[:before], *(f"{noun}/n" for noun in nouns), *words[before:]])


@pytest.mark.parametrize(("language", "seed"), [("en", 0), ("en", 1), ("en", 5), ("it", 0)])
def test_verdicts_equal_the_naive_ones_however_the_work_is_divided(tmp_path, language, seed):
    rng = random.Random(seed)
    phrases = [
        spelt(modifiers, nouns, rng.choice([0, 0, 1, 2]) if language == "it" else None)
        for modifiers, nouns in random_phrases(seed, language)
    ]
    changes = {"reading__language": language, "spark__partitions": 1 + seed}
    study = study_of(tmp_path, phrases, filler=80, **changes)
    words = Counter({(r["lemma"], r["pos"]): r["count"] for r in study.table("words").to_pylist()})
    lone = Counter()
    for pair, stack, inner in (("an", "aan", "second"), ("na", "naa", "first")):
        for table, slot, sign in ((pair, "adjective", 1), (stack, inner, -1)):
            for row in study.table(table).to_pylist() if study.has_table(table) else ():
                lone[row[slot], row["noun"]] += sign * row["count"]
    rows = rows_of(study)
    twin = Twin(language, words, lone, rows)
    assert [row for row in rows if row["stack"] != twin.is_stack(row)] == []
    assert 0.1 < sum(row["stack"] for row in rows) / len(rows) < 0.9


def test_no_verdict_changes_when_pairs_are_put_in_another_order(tmp_path):
    """So the rules can neither make order look fixed nor make it look free."""
    phrases = [(m, n) for m, n in random_phrases(3) if len(m) < 3]
    phrases += [(["big", "blorpy"], ["zib"])] * 30  # In one order, "blorpy zib" would be a term.
    rng, verdicts = random.Random(0), []
    orders = (sorted, lambda words: sorted(words)[::-1], lambda w: rng.sample(w, len(w)))
    for number, order in enumerate(orders):
        texts = [spelt(order(modifiers), nouns) for modifiers, nouns in phrases]
        study = study_of(tmp_path / str(number), texts, filler=80)
        rows = [row for row in rows_of(study) if row["position"] == 1 and not row["between"]]
        verdicts.append({r["sentence"]: r["stack"] for r in rows if r["second_kind"] != "noun"})
    assert verdicts[0] == verdicts[1] == verdicts[2]
    assert set(verdicts[0].values()) == {True, False}
    assert verdicts[0][len(phrases) - 1]


PLANTED = {
    "average high cup": 4,
    "higher average cup": 3,
    "bigger odd cup": 3,
    "odd bigger cup": 3,
    "commercial real estate": 4,
}
LENIENT = {f"vocabulary__{name}": 0 for name in ("part_min", "commonest_ans", "stop_words")} | {
    "vocabulary__flexible_above": 1,
    "spark__partitions": 3,
}


def planted(folder, **changes):
    phrases = [aan(words) for words, uses in PLANTED.items() for _ in range(uses)]
    return study_of(folder, phrases, "cooccurrence", **LENIENT, **changes)


def classes(study):
    rows = study.table("vocabulary").to_pylist()
    return {row["item"]: (row["order_class"], row["count"]) for row in rows if row["order_class"]}


def test_statistics_count_true_stacks_and_keep_degrees_apart(tmp_path):
    study = planted(tmp_path)
    shares = study.table("pair_shares").to_pylist()
    assert {frozenset([r["first"], r["second"]]): r["reverse_count"] for r in shares} == {
        frozenset(["average", "high"]): 0,
        frozenset(["average", "higher"]): 0,
        frozenset(["bigger", "odd"]): 3,
    }
    assert classes(study) == {
        "average high cup": ("rigid", 4),
        "big odd cup": ("flexible", 3),
        "odd big cup": ("flexible", 3),
    }
    dropped = study.table("dropped").to_pylist()
    assert {row["first"]: row["filter"] for row in dropped} == dict.fromkeys(
        ["commercial", "high"], "true_stack"
    )
    assert len(study.table("aan")) == len(read_phrases(study).triples["aan"].uses) == 5
    assert len(stack_counts(study, "aan")) == 3
    assert len(read_phrases(study, true_stacks=True).triples["aan"].uses) == 3
    assert "higher" in read_uses(study, Selection("aan"), ["first"])["first"].to_pylist()
    *_, by_lemma = uses_in_batches(study, Selection("aan"), ["first"], by_lemma=True, in_order=True)
    assert set(by_lemma["first"].to_pylist()) == {"average", "high", "big", "odd"}


def test_the_papers_classes_count_every_aan(tmp_path):
    study = planted(tmp_path, vocabulary__true_stacks=False)
    assert classes(study)["commercial real estate"] == ("rigid", 4)
    assert classes(study)["high average cup"] == ("flexible", 3)
    assert "true_stack" not in study.table("filters")["filter"].to_pylist()


@pytest.mark.parametrize(
    ("code", "form", "lemma", "graded"),
    [
        ("en", "largest", "large", "largest"),
        ("en", "worse", "bad", "worse"),
        ("en", "honest", "honest", None),
        ("it", "bellissime", "bello", "bellissimo"),
        ("it", "belle", "bello", None),
        ("de", "größten", "groß", "größt"),
        ("de", "ältere", "alt", "älter"),
        ("de", "schwere", "schwer", None),
        ("de", "festen", "fest", None),
    ],
)
def test_graded_forms(code, form, lemma, graded):
    assert load_language(code).stacks.graded(form, lemma) == graded


def language_with(tmp_path, text):
    (tmp_path / "own.toml").write_text(f'name = "Own"\n[stacks]\n{text}\n')
    return load_language(str(tmp_path / "own.toml"))


@pytest.mark.parametrize(
    "terms",
    [
        '["Real  Estate", "hot dog"]',
        '" real estate\\r\\n\\r\\nhot\\tdog "',
        '"real estate \\nhot dog"',
    ],
)
def test_a_users_terms_are_tidied(tmp_path, terms):
    assert language_with(tmp_path, f"terms = {terms}").stacks.terms == "real estate\nhot dog"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('terms = "real estate hot dog"', "two or three words"),
        ('terms = ["hot dog", "estate"]', "two or three words"),
        ('free = "<colour>"', "no such class"),
    ],
)
def test_bad_lists_are_refused(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        language_with(tmp_path, text)
