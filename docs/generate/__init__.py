"""The reference pages of the manual that are written from the code. `make docs` renews them."""

from docs.generate.commands_page import commands_page
from docs.generate.python_page import python_page
from docs.generate.settings_page import settings_page
from docs.generate.tables_page import tables_page

PAGES = {
    "commands.md": commands_page,
    "python.md": python_page,
    "settings.md": settings_page,
    "tables.md": tables_page,
}
