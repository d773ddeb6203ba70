"""Train a tagger's model, as `aanspark tagger train` does. See docs/tagger.md.

Start with `command.train_tagger`, and then `fitting.fit_model`. The steps are:

1. `tagged` reads tagged files, and `labelling` has spaCy label raw text. Both give `labelled` text.
2. `tags` chooses the model's tags, and `examples` carries the labels over to our own tokens.
3. `lexicon` records each word's tags, and `vocabulary` guesses the classes of rare words.
4. `lemmas` settles each word's lemma, with candidates from `morphology`.
5. `breaks` learns unmarked sentence ends, and `perceptron` learns the classifier's weights.
"""
