"""All that is particular to a language, as a folder of data, and what every language shares."""
