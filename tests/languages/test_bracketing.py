import math
from collections import Counter

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from aanspark.predictor.ranking import positions
from aanspark.study.schemas.bracketing import CUES
from aanspark.variation.bracketing.cues import all_cues
from aanspark.variation.bracketing.inference import bracketing_tables
from aanspark.variation.bracketing.triples import read_phrases
from tests.api.studies import answer, command
from tests.languages.planted import RANKS, sentences


def test_every_ana_gets_its_inner_adjective(planted):
    rows = planted.table("bracketing").to_pylist()
    words = ["first", "noun", "second", "count"]
    assert Counter(tuple(map(row.get, words)) for row in rows) == Counter(
        tuple(row.values()) for row in planted.table("ana", words).to_pylist()
    )
    right = [(r["inner"] == "second") == (RANKS[r["first"]] > RANKS[r["second"]]) for r in rows]
    assert np.mean(right) > 0.95
    assert 0.4 < np.mean([row["inner"] == "second" for row in rows]) < 0.6
    assert all(0.5 <= row["probability"] <= 1 for row in rows)


def test_phrase_and_the_report_give_the_bracketing(planted):
    rows = planted.table("bracketing").to_pylist()
    for inner, written in (("first", "[{} {}] {}"), ("second", "{} [{} {}]")):
        row = next(row for row in rows if row["inner"] == inner)
        words = [row[name] for name in ("first", "noun", "second")]
        found = answer("phrase", planted.root, *words)["bracketing"]
        assert (found["inner"], found["probability"]) == (inner, row["probability"])
        assert f"Bracketing: {written.format(*words)}" in command("phrase", planted.root, *words)
        assert written.format(*words) in (planted.root / "report.html").read_bytes().decode()


def test_the_checks_find_what_was_planted(planted):
    checks = {(r["pattern"], r["cue"]): r for r in planted.table("bracketing_checks").to_pylist()}
    assert checks.keys() == {(name, cue) for name in ("aan", "naa") for cue in (*CUES, "all")}
    for cue in ("association", "pair", "scale", "all"):
        assert checks["naa", cue]["low"] > 0.6
    assert checks["naa", "all"]["accuracy"] == pytest.approx(0.95, abs=0.03)
    agreement = {
        (row["cue"], row["other"]): row for row in planted.table("bracketing_agreement").to_pylist()
    }
    assert agreement["pair", "scale"]["kappa"] > 0.8
    assert agreement["meaning", "scale"]["kappa"] > 0.3
    assert agreement["all", "always_second"]["agreement"] == pytest.approx(0.5, abs=0.1)


def test_no_cue_gives_a_hidden_order_away(run):
    """With the stacks' order left to chance, every cue must be right half of the time."""
    rng = np.random.default_rng(0)

    def shuffled():
        for sentence in sentences(size=6000):
            at = [place for place, (_, pos) in enumerate(sentence) if pos == "adj"]
            if len(at) == 2 and rng.random() < 0.5:
                sentence[at[0]], sentence[at[1]] = sentence[at[1]], sentence[at[0]]
            yield sentence

    checks = bracketing_tables(run(shuffled(), "space"))[0]["bracketing_checks"]
    for row in checks:
        assert abs(row["accuracy"] - 0.5) < 3 * 0.5 / math.sqrt(row["answered"]), row


def test_the_counted_cues_equal_a_naive_twins(planted):
    uses = []  # Each phrase's adjectives, its noun, and for a stack its outer adjective.
    for sentence in sentences():
        shape = "".join(pos[0] for _, pos in sentence[1:-2])
        adjectives = [word for word, pos in sentence if pos == "adj"]
        (noun,) = (word for word, pos in sentence if pos == "noun")
        uses.append((adjectives, noun, {"aan": adjectives[0], "naa": adjectives[-1]}.get(shape)))
    everything = sum(len(adjectives) for adjectives, _, _ in uses)

    def twin(ahead, behind, noun, hidden):
        others = [use for use in uses if ({*use[0]}, use[1]) != ({ahead, behind}, noun)]
        share = sum(len(a) for a, n, _ in others if n == noun) / everything
        met = [sum(word in a and n == noun for a, n, _ in others) for word in (ahead, behind)]
        totals = [sum(word in a for a, _, _ in others) for word in (ahead, behind)]
        pmi = [math.log((m + 0.5) / (t * share + 0.5)) for m, t in zip(met, totals, strict=True)]
        stacks = {(n, o) for a, n, o in (others if hidden else uses) if {*a} == {ahead, behind}}
        outer = Counter(word for _, word in stacks)
        return (pmi[1] - pmi[0]) * any(met), math.log((outer[ahead] + 0.5) / (outer[behind] + 0.5))

    phrases = read_phrases(planted)
    words = phrases.words.to_pylist()
    for name, cues in all_cues(planted, phrases).items():
        for row in range(0, len(cues), 40):
            triple = (words[column[row]] for column in phrases.triples[name][:3])
            assert tuple(cues[row, 1:3]) == pytest.approx(twin(*triple, name != "ana"))


def test_a_corpus_without_stacks_still_gets_answers(run):
    def anas():
        for sentence in sentences(size=600):
            if "aa" not in "".join(pos[0] for _, pos in sentence[1:-2]):
                yield sentence

    tables, facts = bracketing_tables(run(anas(), "space"))
    assert facts == {"weights": dict.fromkeys(CUES, 0.5), "stacks": 0}
    assert tables["bracketing"]["probability"].max() > 0.5
    assert not any(row["answered"] for row in tables["bracketing_checks"])


def test_the_scale_is_a_ridge_regression():
    rng = np.random.default_rng(0)
    ahead, behind = np.sort(rng.permuted(np.tile(np.arange(9), (200, 1)), axis=1)[:, :2]).T
    weights, x = rng.random(200), np.eye(10)[ahead] - np.eye(10)[behind]
    peer = LogisticRegression(fit_intercept=False, tol=1e-10, max_iter=1000)
    peer.fit(np.vstack([x, -x]), np.repeat([1, 0], 200), np.tile(weights, 2) / 2)
    assert positions(ahead, behind, weights, 10) == pytest.approx(peer.coef_[0], abs=1e-4)
