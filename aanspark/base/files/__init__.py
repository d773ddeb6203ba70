"""Files: where they are, their compression, users' tables, and how any is written."""
