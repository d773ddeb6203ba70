"""Read and write other tools' file formats.

Start reading at `dissect`, which reads and writes the matrices of the DISSECT toolkit and needs no
study. Three modules serve `aanspark export`: `observations` writes a table for regression,
`studies` writes vectors, counts and models, and `tables` writes CSV and LaTeX. They share `streams`
for large text files, and `sharing` for making rows safe to pass on. `rating_files` writes a sample
for raters.
"""
