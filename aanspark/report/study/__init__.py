"""The report of one study, `report.html`. Start reading at `page.report_page`.

- `findings` lists the paper's claims, and `verdicts` has the rules that judge them.
- `result_tables` lays out the tests on which those verdicts rest.
- `sections` renders the smaller sections, and `method` says how the study was made.
- `phrases` chooses the phrases to show, and `explorer` packs them for the searchable list.
- `subject` says which language and which position of the adjectives the report is about.

"The paper" is Vecchi, Zamparelli and Baroni (2013). An AN is an adjective and a noun, and an AAN is
two adjectives and a noun. In a study of adjectives after the noun, read NA and NAA for these.
"""
