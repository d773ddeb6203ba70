"""Other tools' file formats: DISSECT's matrices, word2vec text, CSV and LaTeX."""
