"""Tag a sample of paragraphs with spaCy, as model-labelled training data.

Needs only spaCy and its `en_core_web_sm`, so it can run in an environment of its own.
"""

import argparse
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import smart_open
import spacy


def paragraphs(shards: list[str], every: int) -> Iterator[str]:
    """Every n-th paragraph: many articles bring more distinct words than a few whole ones."""
    seen = 0
    for shard in shards:
        with smart_open.open(shard, encoding="utf-8") as lines:
            for line in lines:
                for paragraph in json.loads(line)["text"].split("\n\n"):
                    seen += 1
                    if seen % every == 0:
                        yield " ".join(paragraph.split())


def conllu(sentence: Any) -> str:
    rows = [
        f"{number}\t{token.text}\t{token.lemma_}\t{token.pos_}\t{token.tag_}\t_\t_\t_\t_\t"
        + ("_\n" if token.whitespace_ or token.i + 1 == len(token.doc) else "SpaceAfter=No\n")
        for number, token in enumerate(sentence, 1)
    ]
    return "".join(rows) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shards", nargs="+", help="JSON Lines with a field `text`")
    parser.add_argument("--out", type=Path, required=True, help="folder to write to")
    parser.add_argument("--every", type=int, default=10, help="take every n-th paragraph")
    options = parser.parse_args()

    nlp = spacy.load("en_core_web_sm", exclude=["parser", "ner"])
    nlp.enable_pipe("senter")
    options.out.mkdir(parents=True, exist_ok=True)
    lookups = nlp.get_pipe("lemmatizer").lookups  # type: ignore[attr-defined]
    wordnet = {
        table: {name: lookups.get_table(table)[name] for name in ("noun", "verb", "adj", "adv")}
        for table in ("lemma_index", "lemma_exc")
    }
    (options.out / "wordnet.json").write_text(json.dumps(wordnet), encoding="utf-8")
    with (options.out / "labelled.conllu").open("w", encoding="utf-8") as out:
        for document in nlp.pipe(paragraphs(options.shards, options.every), batch_size=32):
            out.write("# newpar\n")
            out.writelines(conllu(sentence) for sentence in document.sents)


if __name__ == "__main__":
    main()
