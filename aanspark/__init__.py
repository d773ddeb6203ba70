"""Word and phrase vectors from huge corpora, and the study of English adjective order."""
