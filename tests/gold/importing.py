import shutil

from aanspark.base.files.storage import Location
from aanspark.replication.gold import files
from aanspark.replication.gold.importing import import_ratings
from aanspark.replication.gold.standard import summary
from aanspark.study.folder import StudyFolder


def add(study, *paths, **options):
    """Imports without redoing the analysis."""
    folder = StudyFolder.open(study)
    import_ratings(folder, [Location.of(path) for path in paths], **options)
    return summary(folder)


def stored(study):
    rows = files.read(Location.of(study), "ratings")
    return {(row["rater"], row["id"]): row["rating"] for row in rows}


def saved(write, name, ratings, timed=False):
    """As the page saves it. That of 0.1.0 gave no times."""
    rows = [
        ['"Anna"', f'"{key}"', '"x"', '"y"', value, *[f"2026-01-01T10:{at:02}:00.000Z"] * timed]
        for key, (value, at) in ratings.items()
    ]
    return write(name, rows, "\ufeffrater,id,phrase,neighbour,rating" + ",rated_at" * timed)


def forget(study):
    for name in ("ratings", "entries", "standard"):
        (study / "gold" / f"{name}.parquet").unlink(missing_ok=True)
    shutil.rmtree(study / "gold" / "files", ignore_errors=True)


def result(study):
    return [files.read(Location.of(study), name) for name in ("ratings", "standard")]
