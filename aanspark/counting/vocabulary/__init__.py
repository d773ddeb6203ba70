"""Choose the words and phrases that get a vector, and give each kept AAN its order class.

This works on the frequency tables, without Spark. Start with `choose` in `choosing.py`. It reads
the possible phrases (`candidates.py`), filters the AANs and classes them as flexible or rigid
(`classes.py`), and adds the further items that evaluations need (`extras.py`).

The code speaks of ANs and AANs. In a study of adjectives after the noun, those stand for NAs and
NAAs: see `aanspark.settings.shapes`.
"""
