import pytest

from aanspark.cli import main


@pytest.fixture
def command(capsys, tmp_path, monkeypatch):
    """Run a command in an empty folder, and return its output or its error message."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stopped:
            main([*map(str, arguments)])
        printed = capsys.readouterr()
        assert stopped.value.code == status, printed.err
        return printed.err if status == 2 else printed.out

    return run
