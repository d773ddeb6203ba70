"""Parse CQL, the query language of the Corpus Workbench and Sketch Engine.

This is a recursive descent parser, with a method for each line of the grammar:

    query        <s>? alternatives </s>? (within s)? ;?
    alternatives item+ (| item+)*
    item         (label: or @)? ([ any_of? ] or value or ( alternatives )) repeats?
    any_of       all_of (| all_of)*
    all_of       condition (& condition)*
    condition    ! condition, or ( any_of ), or attribute (= or != or == or !==) value
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from aanspark.base.wording import shortened
from aanspark.language.grammar import ANY, REPEATS, Choice, repeats_of
from aanspark.phrases.attributes import ATTRIBUTES, AllOf, AnyOf, Attribute, Condition, Not
from aanspark.phrases.expressions import Alternatives, Item

QUOTED = r'"(?:[^"\\]|\\.|"")*"'
TARGET = "target"
"""The label that `@` gives to a token."""

_VALUE = QUOTED + "|" + QUOTED.replace('"', "'")
_MOST_DEPTH = 30


class Parser:
    """Parses one query when it is made. It raises `ValueError` with the place of any fault."""

    def __init__(self, text: str) -> None:
        self._text, self._position, self._depth = text, 0, 0
        self.conditions: dict[str, Condition] = {}
        """The conditions on tokens, under the names by which the items' choices refer to them."""
        self.attributes: list[Attribute] = []
        """Every comparison in those conditions."""
        self.opens_sentence = bool(self._take("<s>"))
        self.alternatives = self._alternatives()
        self.closes_sentence = bool(self._take("</s>"))
        if len(self.alternatives) > 1 and (self.opens_sentence or self.closes_sentence):
            raise ValueError("Beside <s> or </s>, put the alternatives in parentheses")
        self._take(r"within\s+(?:s\b|<s\s*/>)")  # No match crosses a sentence in any case.
        self._take(";")
        self._expect(r"\Z", "a token in square brackets, or the end of the query")

    def _alternatives(self) -> Alternatives:
        alternatives: list[tuple[Item, ...]] = []
        while not alternatives or self._take(r"\|"):
            items = [self._item()]
            while self._take(r"""(?=[\[("'@]|\w+\s*:(?!:))"""):
                items.append(self._item())
            alternatives.append(tuple(items))
        return tuple(alternatives)

    def _item(self) -> Item:
        labelled = self._take(r"(\w+)\s*:|@")
        label = (labelled[1] or TARGET).lower() if labelled else None
        content: Choice | Alternatives
        if self._take(r"\("):
            with self._nested():
                content = self._alternatives()
            self._expect(r"\)", "a token, | or )")
        elif self._take(r"\[\s*\]"):
            content = frozenset([ANY])
        elif self._take(r"\["):
            content = self._choice(self._any_of())
            self._expect(r"\]", "&, | or ]")
        else:
            self._expect(r"""(?=["'])""", 'a token, such as [lemma="red"], "red" or []')
            content = self._choice(self._value("word"))
        repeats = self._take(REPEATS)
        return Item(content, *repeats_of(repeats[0] if repeats else ""), label)

    def _choice(self, condition: Condition) -> Choice:
        names = (name for name, known in self.conditions.items() if known == condition)
        name = next(names, f"[{len(self.conditions)}]")
        self.conditions[name] = condition
        return frozenset([name])

    def _any_of(self) -> Condition:
        conditions = [self._all_of()]
        while self._take(r"\|"):
            conditions.append(self._all_of())
        return AnyOf(tuple(conditions))

    def _all_of(self) -> Condition:
        conditions = [self._condition()]
        while self._take("&"):
            conditions.append(self._condition())
        return AllOf(tuple(conditions))

    def _condition(self) -> Condition:
        with self._nested():
            if self._take("!"):
                return Not(self._condition())
            if self._take(r"\("):
                condition = self._any_of()
                self._expect(r"\)", "&, | or )")
                return condition
        name = self._expect(rf"(?i:{'|'.join(ATTRIBUTES)})\b", "word, lemma, pos or tag")[0]
        sign = self._expect("!?==?", "= or !=")[0]
        condition = self._value(name.lower(), is_literal=sign.endswith("=="))
        return Not(condition) if sign[0] == "!" else condition

    def _value(self, name: str, *, is_literal: bool = False) -> Condition:
        expected = "a value in straight quotes. In a shell, put 'single quotes' around the query"
        quoted = self._expect(_VALUE, expected)[0]
        quote, flags = quoted[0], ""
        if self._take("%"):
            flags = self._expect(r"[cdl]+\b", "the flag c, d or l")[0]
        # A quotation mark within a value is doubled, or has a backslash before it.
        value = re.sub(
            rf"\\.|{quote}{quote}", lambda m: quote if m[0][1] == quote else m[0], quoted[1:-1]
        )
        expression = re.escape(value) if is_literal or "l" in flags else value
        attribute = Attribute(name, expression, "c" in flags, "d" in flags)
        attribute.check()
        self.attributes.append(attribute)
        return attribute

    @contextmanager
    def _nested(self) -> Iterator[None]:
        self._depth += 1
        if self._depth > _MOST_DEPTH:
            raise ValueError(f"It nests more than {_MOST_DEPTH} levels deep. Simplify it")
        yield
        self._depth -= 1

    def _take(self, pattern: str) -> re.Match[str] | None:
        """Skip white space, and then move past the pattern if it stands there."""
        while self._text[self._position : self._position + 1].isspace():
            self._position += 1
        if match := re.compile(pattern, re.S).match(self._text, self._position):
            self._position = match.end()
        return match

    def _expect(self, pattern: str, expected: str) -> re.Match[str]:
        if match := self._take(pattern):
            return match
        rest = self._text[self._position :]
        if re.match(r"within\b|containing\b|::|&\s*\w+\.|<\w|</", rest):
            raise ValueError(
                f"{shortened(rest, 30)} is not supported. Every match lies within one sentence, "
                "<s> may open a query and </s> may close it, and --where chooses documents"
            )
        place = f"character {self._position + 1} ({shortened(rest, 20)})" if rest else "its end"
        raise ValueError(f"At {place}, expected {expected}")
