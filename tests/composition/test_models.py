import io
from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from aanspark.base.errors import InputError
from aanspark.composition import MODELS, Examples, LexicalFunction, Pooled, Words
from aanspark.composition.stored import compose_phrase, load_model
from aanspark.space.stored import StoredSpace
from tests.replication.studies import counted, counts_of, run, vocabulary

RANDOM = np.random.default_rng(0)
ADJECTIVES = {f"a{i}": RANDOM.random(5) for i in range(5)}
NOUNS = {f"n{i}": RANDOM.random(5) for i in range(10)}
PHRASES = {
    (a, n): ADJECTIVES[a] + NOUNS[n] + RANDOM.random(5)
    for a, n in [*product(["a0", "a1", "a2"], list(NOUNS)[:9]), ("a3", "n0")]
}
EXAMPLES = Examples.of(ADJECTIVES, NOUNS, PHRASES)


def composed(model, *lemmas):
    adjectives = [Words.of(ADJECTIVES, [lemma]) for lemma in lemmas[:-1]]
    return model.compose(adjectives, Words.of(NOUNS, lemmas[-1:]))[0]


def unit(vector):
    return vector / np.linalg.norm(vector)


@pytest.mark.parametrize("name", MODELS)
def test_a_saved_model_composes_the_same(name):
    model, file = MODELS[name].fit(EXAMPLES), io.BytesIO()
    np.savez(file, model=name, **model.to_arrays())
    loaded = MODELS[name].from_arrays(np.load(io.BytesIO(file.getvalue()), allow_pickle=False))
    phrase = ("a2", "a0", "a0", "a1", "n9")
    np.testing.assert_array_equal(composed(loaded, *phrase), composed(model, *phrase))
    assert loaded.facts() == model.facts()


@pytest.mark.parametrize("name", MODELS)
def test_a_batch_is_its_rows_and_fitting_changes_no_input(name):
    before = EXAMPLES.phrases.copy()
    model = MODELS[name].fit(EXAMPLES)
    np.testing.assert_array_equal(EXAMPLES.phrases, before)
    phrases = [("a0", "a1", "n3"), ("a2", "a0", "n9"), ("a0", "a2", "n3")]
    first, second, nouns = zip(*phrases, strict=True)
    adjectives = [Words.of(ADJECTIVES, first), Words.of(ADJECTIVES, second)]
    found = model.compose(adjectives, Words.of(NOUNS, nouns))
    np.testing.assert_allclose(found, [composed(model, *phrase) for phrase in phrases])


def test_pooled_follows_its_formulas():
    model = Pooled.fit(EXAMPLES)
    words = {lemma: unit(vector) for lemma, vector in (ADJECTIVES | NOUNS).items()}

    def shared(a, n):
        return model.shared(np.concatenate([a, n, unit(a * n)]))

    residuals = {(a, n): unit(p) - shared(words[a], words[n]) for (a, n), p in PHRASES.items()}
    maps = dict.fromkeys(words, np.zeros((6, 5)))
    for side, lemmas in enumerate((ADJECTIVES, NOUNS)):
        for lemma in lemmas:
            if own := [pair for pair in PHRASES if pair[side] == lemma]:
                x = np.array([[*words[pair[1 - side]], 0.5] for pair in own])
                y = np.array([residuals[pair] for pair in own])
                maps[lemma] = np.linalg.solve(x.T @ x + 4 * np.eye(6), x.T @ y)
                residuals.update(zip(own, y - x @ maps[lemma], strict=True))

    def f(a, n):
        corrections = [*words[n], 0.5] @ maps[a] + [*words[a], 0.5] @ maps[n]
        return unit(shared(words[a], words[n]) + corrections)

    for noun in ("n0", "n9"):
        expected, phrase = f("a1", noun), ["a1", noun]
        for adjective in ("a3", "a4", "a0"):
            np.testing.assert_allclose(composed(model, *phrase), expected)
            outer = 0.75 * shared(words[adjective], expected) + 0.25 * f(adjective, noun)
            expected, phrase = unit(expected + outer), [adjective, *phrase]


def test_lfm_knows_only_adjectives_with_enough_examples():
    model = LexicalFunction.fit(EXAMPLES)
    assert [model.knows(lemma) for lemma in ADJECTIVES] == [True, True, True, False, False]
    assert LexicalFunction.fit(EXAMPLES, min_examples=1).knows("a3")
    with pytest.raises(KeyError, match="a3"):
        composed(model, "a3", "n0")


def test_wrong_shapes_are_named():
    with pytest.raises(ValueError, match=r"expected phrases of shape \(28, 5\)"):
        replace(EXAMPLES, phrases=EXAMPLES.phrases[:, :4])
    with pytest.raises(ValueError, match=r"expected adjectives of shape \(10, 5\)"):
        Pooled.fit(EXAMPLES).compose([Words.of(ADJECTIVES)], Words.of(NOUNS))


def fitted(folder, counts=None, **sections):
    items = vocabulary()
    counts = counts_of(items) if counts is None else counts
    return run(counted(folder, items, counts), until="composition", **sections)


def test_no_aan_and_no_extra_trains_anything(tmp_path):
    counts = counts_of(vocabulary())
    untrained = [item["role"] != "core" and not item["trained"] for item in vocabulary()]
    counts[untrained] = counts[untrained, ::-1]
    studies = fitted(tmp_path / "a"), fitted(tmp_path / "b", counts)
    for name in studies[0].settings.composition.models:
        first, second = (load_model(study, name).to_arrays() for study in studies)
        np.testing.assert_equal(first, second)


def test_what_cannot_be_composed_is_explained(tmp_path):
    study = fitted(tmp_path)
    with pytest.raises(InputError, match="no model 'dilation'; it has wadd, fadd"):
        load_model(study, "dilation")
    with pytest.raises(InputError, match="'odd' is in too few common phrases"):
        compose_phrase(StoredSpace(study), load_model(study, "lfm"), ["odd", "hat"])
    with pytest.raises(InputError, match="no vector for 'hat' as adj"):
        compose_phrase(StoredSpace(study), load_model(study, "wadd"), ["hat", "hat"])


def test_long_vectors_get_only_the_simple_models(tmp_path, monkeypatch):
    monkeypatch.setattr("aanspark.composition.model.MAX_MATRIX_DIMENSIONS", 39)
    facts = fitted(tmp_path, space={"reduction": "none"}).facts("composition")
    assert list(facts["models"]) == ["wadd", "mult"]
    assert all("40 components" in facts["skipped"][name] for name in ("fadd", "lfm", "pooled"))


def test_least_squares_takes_no_penalty(tmp_path):
    with pytest.raises(InputError, match="least squares has no penalty"):
        fitted(tmp_path, composition={"solver": "least_squares", "penalty": 1})
