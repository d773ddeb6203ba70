from aanspark.gold import files
from aanspark.gold.importing import import_ratings
from aanspark.gold.standard import summary
from aanspark.io.storage import Location
from aanspark.study.folder import StudyFolder


def add(study, *paths, **options):
    """Imports without redoing the analysis."""
    folder = StudyFolder.open(study)
    import_ratings(folder, [Location.of(path) for path in paths], **options)
    return summary(folder)


def stored(study):
    rows = files.read(Location.of(study), "ratings")
    return {(row["rater"], row["id"]): row["rating"] for row in rows}
