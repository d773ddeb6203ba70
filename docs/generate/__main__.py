"""Write the generated pages into the folder `docs`: python -m docs.generate"""

from pathlib import Path

from docs.generate import PAGES

for file, page in PAGES.items():
    (Path(__file__).parents[1] / file).write_text(page(), encoding="utf-8")
