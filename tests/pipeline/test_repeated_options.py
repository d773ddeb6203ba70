"""An option that is given twice has both values applied, or is refused."""

import pytest
from typer.main import get_command

import aanspark
from aanspark.api import running
from aanspark.base.errors import InputError
from aanspark.cli import app
from aanspark.corpus import inspecting
from aanspark.corpus.tagger.training import command as training
from aanspark.pipeline import planning as pipeline
from aanspark.settings.loading import load_settings, parse_changes
from tests.api.studies import command


def options_of(group, path=()):
    for name, inner in group.commands.items():
        if hasattr(inner, "commands"):
            yield from options_of(inner, (*path, name))
        for parameter in inner.params:
            if parameter.param_type_name == "option":
                yield (*path, name), parameter


def test_every_option_of_one_value_refuses_two():
    single = [
        (path, option.opts[0])
        for path, option in options_of(get_command(app))
        if not (option.multiple or option.is_flag)
    ]
    assert {(("compare",), "--by"), (("wow", "run"), "--train")} <= set(single)
    for path, name in single:
        with pytest.raises(InputError, match=f"{name} takes one value, but is given '1' and '2'"):
            command(*path, name, "1", f"{name}=2")


def test_opposite_flags_are_refused():
    with pytest.raises(InputError, match="--markdown and --plain are both given"):
        command("check", "notes.txt", "--markdown", "--plain")


def test_the_refusal_shows_no_password():
    with pytest.raises(InputError, match="'s3://bucket/a' and 'b'"):
        command("run", "--out", "s3://me:secret@bucket/a", "--out", "b")


class Stopped(Exception):
    """Carries the settings out of a command, in place of its work."""


@pytest.fixture
def settings_of(monkeypatch):
    def stop(settings, *_, **__):
        raise Stopped(settings)

    monkeypatch.setattr(pipeline, "run_study", stop)
    monkeypatch.setattr(running, "run_study", stop)
    monkeypatch.setattr(inspecting, "inspect_corpora", stop)
    monkeypatch.setattr(training, "train_tagger", stop)

    def call(function, *arguments, **options):
        with pytest.raises(Stopped) as stopped:
            function(*arguments, **options)
        return stopped.value.args[0]

    return call


@pytest.fixture
def mine(tmp_path):
    (tmp_path / "mine.toml").write_text("[vocabulary]\nnouns = 50\n")
    return tmp_path / "mine.toml"


@pytest.mark.parametrize("start", ["run --out x", "inspect", "tagger train --out x"])
def test_settings_files_are_applied_in_order(settings_of, mine, start):
    def sizes(*options):
        vocabulary = settings_of(command, *start.split(), "texts", *options).vocabulary
        return vocabulary.nouns, vocabulary.adjectives

    assert sizes("--config", "demo", "--config", mine) == (50, 1500)
    assert sizes("--config", mine, "--config", "demo") == (3000, 1500)
    assert sizes("--set", "vocabulary.nouns=7", "--config", "demo", "--config", mine) == (7, 1500)


def test_python_takes_one_settings_file_or_several(settings_of, mine):
    for config, sizes in [(["demo", mine], (50, 1500)), (mine, (50, 4000)), (None, (8000, 4000))]:
        vocabulary = settings_of(aanspark.run, "texts", out="x", config=config).vocabulary
        assert (vocabulary.nouns, vocabulary.adjectives) == sizes


@pytest.mark.parametrize("bad", ["[vocabulary]\nnouns = -1", "[[corpora]]\nencoding = 'utf-8'"])
def test_the_file_with_the_bad_value_is_named(mine, bad):
    mine.write_text(bad)
    with pytest.raises(InputError, match=r"Change it in \S*mine\.toml"):
        load_settings(["paper", str(mine), "best"])


def test_the_same_value_may_be_given_twice(settings_of):
    options = "--language it --language it --set reading.language=it --force --force --out x"
    assert settings_of(command, "run", "texts", *options.split()).reading.language == "it"


def test_an_option_does_not_overrule_its_setting_in_silence():
    with pytest.raises(InputError, match=r"reading\.language two values"):
        command("inspect", "texts", "--language", "it", "--set", "reading.language=de")


def test_the_last_change_of_a_setting_holds():
    changes = parse_changes(["space.dimensions=1", "space={dimensions=2}", "space.dimensions=3"])
    assert load_settings(None, changes).space.dimensions == 3
