"""Every page and figure that aanspark writes. Each page is one HTML file that works offline.

The other packages return tables. Here a function for each page lays those out, and fills in a
Jinja template from the folder `templates`. Start reading at `page.py` and `display.py`, which all
pages share. The package `study` makes a study's report, and each module whose name ends in `_page`
makes one other page.
"""
