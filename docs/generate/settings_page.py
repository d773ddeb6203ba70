"""Write the manual's page of settings from their docstrings."""

import ast
import inspect
import json
from itertools import pairwise

from pydantic.fields import FieldInfo

from aanspark.settings import Settings
from aanspark.settings.loading import inner_section
from aanspark.settings.section import Section
from docs.generate.markdown import one_line

SETTINGS = """\
# Settings

Settings come from the defaults, then each `--config FILE` in order, then each `--set KEY=VALUE`.
A later value of a setting replaces an earlier one, and a list is replaced whole.

```sh
aanspark run corpus/ --out study --config demo --config my.toml --set space.dimensions=100
```

- The file is TOML in UTF-8. `--config` also takes the name of a built-in file: `demo` for a few
  million words, `paper` for the paper's own choices, `best` for word similarity, or `large` for the
  study of [Results](results.md). They are in `conf/`, and are a good start for your own.
- A relative path is taken from the folder in which the command runs.
- In `--set`, write a list as `a,b` or in TOML, and leave the value empty to unset it.
- A key that is no setting is refused, with the nearest one that is.
- A count marked *scaled* is the paper's, for 2.8 billion tokens. Unless you set it, it is
  multiplied by min(1, sqrt(tokens / 2.8e9)).
- A rerun redoes the stages that read a changed setting, and those built on them.
"""


def _default(field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    if field.default_factory:
        return "the language's"
    value = field.default
    return "unset" if value is None else f"`{json.dumps(value, ensure_ascii=False)}`"


def _docstrings(section: type) -> dict[str, str]:
    """Return the docstring of each field. Pydantic could, but would slow every command's start."""
    docstrings = {}
    for base in reversed(section.__mro__[: section.__mro__.index(Section)]):
        for field, after in pairwise(ast.parse(inspect.getsource(base)).body[0].body):
            if isinstance(field, ast.AnnAssign) and isinstance(after, ast.Expr):
                docstrings[field.target.id] = after.value.value
    return docstrings


def settings_page() -> str:
    lines = [SETTINGS]
    for name in Settings.model_fields:
        section = inner_section(Settings, name)
        assert section is not None
        lines += [f"## {name}\n", *([one_line(section.__doc__) + "\n"] if section.__doc__ else [])]
        lines += ["| Key | Default | Meaning |", "| --- | --- | --- |"]
        name += ".NAME" * (name == "patterns")
        meanings = _docstrings(section)
        for key, field in section.model_fields.items():
            lines.append(f"| `{name}.{key}` | {_default(field)} | {one_line(meanings[key])} |")
        lines.append("")
    return "\n".join(lines)
