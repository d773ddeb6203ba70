"""The counting stages as slow, obvious Python. A sentence is a list of (lemma, class)."""

from collections import Counter

LINKS = ([","], ["and"], ["or"], [",", "and"], [",", "or"])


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


def frequencies(sentences):
    counts = {table: Counter() for table in ("words", "an", "aan", "coordinated")}
    for sentence in sentences:
        for table, key, _, _ in spans(sentence):
            counts[table][key] += 1
    return counts


def ranked(counts):
    return sorted(counts, key=lambda key: (-counts[key], key))


def vocabulary(counts, settings):
    """The contexts, and {(item, kind): (count, trained, order_class)}."""
    words, an, aan, coordinated = counts.values()
    scale = min(1, (sum(words.values()) / 2.8e9) ** 0.5)

    def limit(name, paper, floor=0):
        given = getattr(settings, name)
        return max(paper * scale, floor) if given is None else given

    common = [word for word in ranked(words) if words[word] >= settings.min_word_count]
    nouns = [lemma for lemma, pos in common if pos == "noun"][: settings.nouns]
    adjectives = [lemma for lemma, pos in common if pos == "adj"][: settings.adjectives]
    content = [word for word in common if word[1] in ("noun", "adj", "verb", "adv")]
    items = {(lemma, "noun"): (words[lemma, "noun"], False, None) for lemma in nouns}
    items |= {(lemma, "adj"): (words[lemma, "adj"], False, None) for lemma in adjectives}
    nouns = set(nouns[: settings.phrase_nouns]) - set(settings.excluded_nouns)
    adjectives = set(adjectives[: settings.phrase_adjectives]) - set(settings.excluded_adjectives)
    for (a, n), count in an.items():
        if a in adjectives and n in nouns and count >= limit("an_min", 100, 3):
            items[f"{a} {n}", "an"] = (count, True, None)
    commonest = set(ranked(an)[: settings.commonest_ans])
    for (x, y, n), count in aan.items():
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
        items[f"{x} {y} {n}", "aan"] = (count, False, order)
        for a in (x, y):
            if an[a, n]:
                items.setdefault((f"{a} {n}", "an"), (an[a, n], False, None))
    return content[settings.stop_words :][: settings.contexts], items


def cooccurrences(sentences, items, contexts):
    cells, contexts = Counter(), set(contexts)
    for sentence in sentences:
        for table, key, start, end in spans(sentence):
            item = key if table == "words" else (" ".join(key), table)
            if item in items:
                for word in sentence[:start] + sentence[end:]:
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
        name: unique([(row[:-1], row[-1]) for row in rows(study, name)])
        for name in ("words", "an", "aan", "coordinated")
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
    contexts, items = vocabulary(counts, settings.vocabulary)
    return {name: dict(table) for name, table in counts.items()} | {
        "vocabulary": items,
        "contexts": contexts,
        "cooccurrence": dict(cooccurrences(sentences, items, contexts)),
    }
