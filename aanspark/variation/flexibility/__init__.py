"""How free the order of two modifiers is: in a corpus, a group of documents, a pair or a triple."""
