"""The counting stages as slow, obvious Python. A sentence is a list of (lemma, class).

English is spelt out here. `naive_phrases` finds the phrases of any language, by tags and by arcs.
"""

import re
from collections import Counter
from itertools import combinations

from tests.naive_stacks import Twin

LINKS = ([","], ["and"], ["or"], [",", "and"], [",", "or"])


class Word(tuple):
    """A lemma and class that is written as `form`."""

    def __new__(cls, form, lemma, pos):
        word = super().__new__(cls, (lemma, pos))
        word.form = form
        return word


def spans(sentence):
    """Yields (table, key, start, end) for every word and phrase."""
    lemmas = [lemma for lemma, _ in sentence]
    classes = [pos for _, pos in sentence] + ["end"]
    for i, word in enumerate(sentence):
        yield "words", word, i, i + 1
        if classes[i : i + 2] == ["adj", "noun"] and classes[i + 2] not in ("noun", "propn"):
            yield "an", (lemmas[i], lemmas[i + 1]), i, i + 2
            if i >= 1 and classes[i - 1] == "adj":
                yield "aan", tuple(lemmas[i - 1 : i + 2]), i - 1, i + 2
            for link in LINKS:
                first = i - len(link) - 1
                if first >= 0 and classes[first] == "adj" and lemmas[first + 1 : i] == link:
                    yield "coordinated", (lemmas[first], lemmas[i], lemmas[i + 1]), first, i + 2
                    break


def frequencies(sentences, once=False):
    """With `once`, the number of distinct sentences that hold each."""
    counts = {table: Counter() for table in ("words", "an", "aan", "coordinated")}
    for sentence in distinct(sentences) if once else sentences:
        found = [(table, key) for table, key, _, _ in spans(sentence)]
        for table, key in set(found) if once else found:
            counts[table][key] += 1
    return counts


def distinct(sentences):
    """The first of those that are written alike. A word is written as its lemma, or its `form`."""
    first = {}
    for sentence in sentences:
        first.setdefault(tuple(getattr(word, "form", word[0]) for word in sentence), sentence)
    return list(first.values())


def ranked(counts):
    return sorted(counts, key=lambda key: (-counts[key], key))


def true_stacks(sentences, once):
    """The counts of the AANs that are true stacks. No word may be a comparative or a participle."""
    words, an, aan, _ = frequencies(sentences).values()
    for (_, y, n), count in aan.items():
        an[y, n] -= count

    def uses(sentence):
        return list(occurrences([(getattr(w, "form", w[0]), *w, False) for w in sentence]))

    twin = Twin("en", words, an, [use for sentence in sentences for use in uses(sentence)])
    counts = Counter()
    for sentence in distinct(sentences) if once else sentences:
        strict = [use for use in uses(sentence) if use["pattern"] == "aan" and use["strict"]]
        found = [(u["first"], u["second"], u["noun"]) for u in strict if twin.is_stack(u)]
        counts.update(set(found) if once else found)
    return counts


def vocabulary(sentences, settings, once):
    """The contexts, and {(item, kind): (count, trained, order_class)}."""
    words, plain_an, plain_aan, _ = frequencies(sentences).values()
    judged_words, an, aan, coordinated = frequencies(sentences, once).values()
    if settings.true_stacks:
        aan = true_stacks(sentences, once)
    tokens, judged = (
        sum(map(len, s)) for s in (sentences, distinct(sentences) if once else sentences)
    )

    def limit(name, paper, floor=0):
        given = getattr(settings, name)
        scale = min(1, ((tokens if name == "an_min" else judged) / 2.8e9) ** 0.5)
        return max(paper * scale, floor) if given is None else given

    common = [word for word in ranked(words) if words[word] >= settings.min_word_count]
    nouns = [lemma for lemma, pos in common if pos == "noun"][: settings.nouns]
    adjectives = [lemma for lemma, pos in common if pos == "adj"][: settings.adjectives]
    content = [word for word in common if word[1] in ("noun", "adj", "verb", "adv")]
    items = {(lemma, "noun"): (words[lemma, "noun"], False, None) for lemma in nouns}
    items |= {(lemma, "adj"): (words[lemma, "adj"], False, None) for lemma in adjectives}
    nouns.sort(key=lambda lemma: (-judged_words[lemma, "noun"], lemma))
    adjectives.sort(key=lambda lemma: (-judged_words[lemma, "adj"], lemma))
    nouns = set(nouns[: settings.phrase_nouns]) - set(settings.excluded_nouns)
    adjectives = set(adjectives[: settings.phrase_adjectives]) - set(settings.excluded_adjectives)
    for (a, n), count in plain_an.items():
        if a in adjectives and n in nouns and count >= limit("an_min", 100, 3):
            items[f"{a} {n}", "an"] = (count, True, None)
    commonest = set(ranked({key: an[key] for key in plain_an})[: settings.commonest_ans])
    for x, y, n in plain_aan:
        count = aan[x, y, n]
        if (
            not ({x, y} <= adjectives and n in nouns and x != y)
            or min(an[x, n], an[y, n]) < limit("part_min", 10)
            or commonest & {(x, n), (y, n)}
            or coordinated[x, y, n] + coordinated[y, x, n]
        ):
            continue
        if min(count, aan[y, x, n]) > limit("flexible_above", 10):
            order = "flexible"
        elif (
            limit("rigid_above", 20, 1) < count < limit("rigid_below", 200, 20) and not aan[y, x, n]
        ):
            order = "rigid"
        else:
            continue
        items[f"{x} {y} {n}", "aan"] = (plain_aan[x, y, n], False, order)
        for a in (x, y):
            if plain_an[a, n]:
                items.setdefault((f"{a} {n}", "an"), (plain_an[a, n], False, None))
    return content[settings.stop_words :][: settings.contexts], items


def cooccurrences(sentences, items, contexts, window=None):
    cells, contexts = Counter(), set(contexts)
    for sentence in sentences:
        for table, key, start, end in spans(sentence):
            item = key if table == "words" else (" ".join(key), table)
            if item in items:
                reach = window or len(sentence)
                for word in sentence[:start][-reach:] + sentence[end:][:reach]:
                    if word in contexts:
                        cells[item, word] += 1
    return cells


def rows(study, name):
    return [tuple(row.values()) for row in study.table(name).to_pylist()]


def stored(study):
    """A study's counts in the form that `expected` gives them. No key may stand twice."""

    def unique(pairs):
        assert len(dict(pairs)) == len(pairs)
        return dict(pairs)

    tables = {
        name + suffix: unique([(row[:width], row[width + place]) for row in rows(study, name)])
        for name, width in {"words": 2, "an": 2, "aan": 3, "coordinated": 3}.items()
        for place, suffix in enumerate(["", " sentences"])
    }
    items, contexts = rows(study, "vocabulary"), rows(study, "contexts")
    assert [row[0] for row in items] == list(range(len(items)))
    assert [row[0] for row in contexts] == list(range(len(contexts)))
    cells = [((items[i][1:3], contexts[c][1:3]), n) for i, c, n in rows(study, "cooccurrence")]
    return tables | {
        "vocabulary": unique([(row[1:3], row[3:6]) for row in items]),
        "contexts": [row[1:3] for row in contexts],
        "cooccurrence": unique(cells),
    }


def expected(sentences, settings):
    counts = frequencies(sentences)
    for name, once in frequencies(sentences, once=True).items():
        counts[f"{name} sentences"] = {key: once[key] for key in counts[name]}
    contexts, items = vocabulary(
        sentences, settings.vocabulary, settings.counting.distinct_sentences
    )
    return {name: dict(table) for name, table in counts.items()} | {
        "vocabulary": items,
        "contexts": contexts,
        "cooccurrence": dict(cooccurrences(sentences, items, contexts, settings.counting.window)),
    }


ARTICLES = "a an the every no my your his its our their whose".split()  # noqa: SIM905
PREPOSITIONS = "of in on at by for from with without into between".split()  # noqa: SIM905
QUANTIFIERS = "enough few fewer least less many more most much other own same several such".split()  # noqa: SIM905


def prenominal(roles):
    """The places of the participles that modify a noun. A role is one letter: n(oun),
    a(djective), r (adverb), d(eterminer), p(reposition), l(ink), e (past), g (present) or x."""
    found, before = [], ""
    for place, role in enumerate(roles):
        if role in "eg":
            phrase = re.search(r"(^|d|p)r*(a[alr]*)?$", before)
            if role == "e":
                begun = phrase or re.search(r"ar*$", before)
            else:
                begun = phrase and (phrase[1] == "d" or phrase[2])
            role = "a" if begun and re.match(r"([aeg]|l(?!n))*n", roles[place + 1 :]) else "x"
            found += [place] * (role == "a")
        before += role
    return found


def occurrences(tokens):
    """Of one sentence of (form, lemma, class, whether it is tagged as a past participle)."""

    def role(form, _lemma, pos, past):
        if pos in ("noun", "adj", "adv") or past:
            return "e" if pos == "verb" else {"noun": "n", "adj": "a", "adv": "r"}[pos]
        lists = {"d": ARTICLES, "p": PREPOSITIONS, "l": [",", "and", "or"]}
        return next((name for name, words in lists.items() if form.lower() in words), "x")

    roles = "".join(role(*token) for token in tokens)
    participles = prenominal(roles)
    words = [t[0].lower() if at in participles else t[1] for at, t in enumerate(tokens)]
    codes = "".join(
        "e" if at in participles else "P" if pos == "propn" else
        "N" if pos == "noun" and form.lower() != lemma else roles[at].replace("e", "x")
        for at, (form, lemma, pos, _) in enumerate(tokens)
    )  # fmt: skip

    def use(pattern, first, second, noun, modifiers, strict):
        names = {"a": "adjective", "e": "participle", "P": "name", "n": "noun", "N": "noun"}
        row = {"pattern": pattern, "noun": words[noun], "noun_form": tokens[noun][0]}
        for name, at in (("first", first), ("second", second)):
            kind = (
                "quantifier" if codes[at] == "a" and words[at] in QUANTIFIERS else names[codes[at]]
            )
            row |= {name: words[at], f"{name}_kind": kind, f"{name}_form": tokens[at][0]}
        head = second + 1 + re.search("[nNP]*$", codes[second + 1 : noun]).start()
        return row | {
            "strict": strict,
            "phrase": " ".join(words[first : noun + 1]),
            "head": " ".join(words[head : noun + 1]),
            "modifiers": modifiers,
            "between": second - first - 1 if pattern == "aan" else 0,
            "position": first,
            "length": noun + 1 - first,
        }

    strict = [(table, a, b) for table, _, a, b in spans([token[1:3] for token in tokens])]
    for table, start, end in strict:
        if table == "coordinated":
            yield use(table, start, end - 2, end - 1, 2, True)
    runs = [
        r"A([aqePn]{1,7}[ae][nNP]{0,4})n$",
        r"T([aqeP]{1,7}[ae][nNP]{0,4})[nN]$",
        r"([aqe]{1,8}[nNP]{0,4})[nN]$",
        r"([aqe]{2,8})[nNP]{0,4}P$",
    ]
    finer = {"a": "A", "an": "A", "the": "T"} | dict.fromkeys([*QUANTIFIERS, "last", "next"], "q")
    fine = "".join(finer.get(w, c) if c in "ad" else c for w, c in zip(words, codes, strict=True))
    for noun in range(len(codes)):
        run = next(filter(None, (re.search(r, fine[: noun + 1]) for r in runs)), None)
        if run and not re.match("[nNP]", codes[noun + 1 :]):
            for first, second in combinations(range(*run.span(1)), 2):
                if re.search("[ae]", codes[first] + codes[second]):
                    is_strict = second == first + 1 and ("aan", first, noun + 1) in strict
                    yield use("aan", first, second, noun, len(run[1]), is_strict)
