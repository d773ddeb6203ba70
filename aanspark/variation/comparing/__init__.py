"""`aanspark compare`: word order by register, year or any other field of the documents."""
