import subprocess
import sys

import pytest

from aanspark.cli import main
from tests.corpus.samples import COMPRESSORS, vertical, wacky, write


def inspect(capsys, *arguments):
    with pytest.raises(SystemExit) as stop:
        main(["inspect", *map(str, arguments)])
    return stop.value.code, *capsys.readouterr()


def test_it_shows_the_format_the_sentences_and_the_ans(tmp_path, capsys):
    for name in ("a.gz", "b.gz"):
        write(tmp_path, COMPRESSORS[".gz"](wacky("{w}\t{l}\t{t}").encode()), name)
    write(tmp_path, "Read me.", "README")
    status, out, _ = inspect(capsys, tmp_path, "--sentences", 5)
    assert status == 0
    for fact in ("a.gz and 1 more", "vertical, gzip", "word, lemma, tag", "treetagger", "README"):
        assert fact in out
    assert "The/the/DT/other older/old/JJR/adj" in out
    assert "first ANs: red barn, quiet café, ad hoc ax, big tag\n" in out
    assert "\x85" not in out


def test_a_refused_file_does_not_hide_the_others(tmp_path, capsys):
    write(tmp_path, vertical().encode("latin-1"), "a")
    write(tmp_path, "She has a big dog.", "b")
    status, out, error = inspect(capsys, tmp_path)
    assert status == 2
    assert "first ANs: big dog" in out
    assert 'encoding = "cp1252"' in error
    assert inspect(capsys, tmp_path, "--encoding", "latin-1")[0] == 0


def test_it_needs_no_spark(tmp_path):
    command = [sys.executable, "-X", "importtime", "-m", "aanspark", "inspect"]
    done = subprocess.run([*command, write(tmp_path, wacky())], capture_output=True, text=True)
    assert done.returncode == 0
    assert "pyspark" not in done.stderr
