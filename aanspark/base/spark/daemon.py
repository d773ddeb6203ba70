"""Start PySpark's workers faster in local mode. Spark runs this in place of `pyspark.daemon`.

Spark puts a zipped copy of PySpark first on the workers' path. Python cannot cache compiled code
for a zip file, so every run would compile it again. And Arrow imports pandas if it is installed,
though no task uses it. Together these take over a second.
"""

import sys
from pathlib import Path


class _WithoutPandas:
    """An import hook under which pandas seems not to be installed."""

    def find_spec(self, name: str, *_: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError("aanspark's workers do not use pandas", name=name)


def _is_inside_pyspark(place: str) -> bool:
    """Return whether this is an archive within an installed PySpark, which has the same code."""
    folders = Path(place).parents
    return any(f.name == "pyspark" and (f / "__init__.py").exists() for f in folders)


if __name__ == "__main__":
    sys.path[:] = [place for place in sys.path if not _is_inside_pyspark(place)]
    sys.meta_path.insert(0, _WithoutPandas())
    from pyspark.daemon import manager

    manager()
