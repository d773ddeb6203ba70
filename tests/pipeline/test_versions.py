"""An upgrade redoes a stage when its version or its language data changes, and only then."""

import copy
import json
import shutil
from dataclasses import replace

import numpy as np
import pytest

from aanspark.corpus import keys, tagsets
from aanspark.language import loading
from aanspark.language.schema import Language
from aanspark.pipeline import planning
from aanspark.pipeline.stages import STAGES, stage_module, tokenize
from aanspark.pipeline.versions import LANGUAGE_PARTS, VERSIONS
from aanspark.study.folder import StudyFolder
from tests.corpora import InProcess, small_settings
from tests.package_copy import PACKAGE, copy_package, python
from tests.pipeline import stage_outputs
from tests.pipeline.stage_outputs import COMMAND, CORPORA, RECORD, settings_for

ALL = list(STAGES)
COMMENTS = {".py": "\n# A comment.\n", ".toml": "\n# A comment.\n", ".html": "{# A comment. #}"}
RERUN = """
import aanspark
from aanspark.pipeline.planning import run_study
from aanspark.study.folder import StudyFolder
print(aanspark.__file__)
for folder in {folders!r}:
    run_study(StudyFolder.open(folder).settings, folder)
"""


@pytest.fixture(scope="module")
def studies(tmp_path_factory):
    return stage_outputs.run_studies(tmp_path_factory.mktemp("studies"))


@pytest.fixture
def record():
    return json.loads(RECORD.read_text())


def test_no_output_changes_without_a_new_version(studies, record):
    current = stage_outputs.record_of(studies)
    problems = stage_outputs.unannounced_changes(record, current)
    assert not problems, "\n".join(problems)
    assert {stage: record[stage]["version"] for stage in record} == VERSIONS, f"run `{COMMAND}`"


@pytest.mark.parametrize(
    ("raised", "is_renewed"),
    [(None, False), ("report", False), ("space", True), ("tokenize", True)],
)
def test_the_record_is_renewed_only_under_a_new_version(record, tmp_path, raised, is_renewed):
    file, new = shutil.copy(RECORD, tmp_path / "record.json"), copy.deepcopy(record)
    new["space"]["outputs"]["en vectors.parquet"] = "other"
    if raised:
        new[raised]["version"] += 1
    if is_renewed:
        stage_outputs.renew(file, new)
    else:
        with pytest.raises(SystemExit, match="output of space has changed"):
            stage_outputs.renew(file, new)
    assert json.loads(file.read_text()) == (new if is_renewed else record)


def test_a_sketch_ignores_rounding_but_not_a_real_change():
    values = np.random.default_rng(0).normal(size=1000)
    before = stage_outputs._sketch(values)
    assert stage_outputs._agree("vectors", before, stage_outputs._sketch(values.astype(np.float32)))
    for changed in (values * 1.01, values[::-1], np.append(values[:-1], values[-1] + 0.1)):
        assert not stage_outputs._agree("vectors", before, stage_outputs._sketch(changed))


def test_a_comment_in_every_source_file_redoes_no_stage(studies, tmp_path):
    package = copy_package(tmp_path)
    for file in package.rglob("*"):
        if file.suffix in COMMENTS:
            file.write_bytes(file.read_bytes() + COMMENTS[file.suffix].encode())
    folders = [str(shutil.copytree(s.root.path, tmp_path / code)) for code, s in studies.items()]
    assert python(RERUN.format(folders=folders), package.parent) == [str(package / "__init__.py")]
    for folder, study in zip(folders, studies.values(), strict=True):
        assert StudyFolder.open(folder).manifest == study.manifest


def outdated(study):
    plans = planning._plan(study.settings, study, ALL, {})
    return [name for name in ALL if plans[name].fingerprint != study.stage(name).fingerprint]


@pytest.mark.parametrize("stage", STAGES)
def test_a_new_version_redoes_its_stage_and_those_built_on_it(studies, monkeypatch, stage):
    monkeypatch.setitem(VERSIONS, stage, VERSIONS[stage] + 1)
    assert set(outdated(studies["it"])) == planning._built_on(stage)


@pytest.mark.parametrize("many_files", [0, 500])
def test_a_new_version_of_tokenize_takes_up_no_receipt(corpus, clean, monkeypatch, many_files):
    monkeypatch.setattr(tokenize, "MANY_FILES", many_files)
    before = tokenize.inputs(small_settings(corpus), clean).keys
    monkeypatch.setitem(VERSIONS, "tokenize", VERSIONS["tokenize"] + 1)
    assert not set(before) & set(tokenize.inputs(small_settings(corpus), clean).keys)


@pytest.mark.parametrize(
    ("file", "addition", "english", "italian"),
    [
        ("it/glosses.toml", '[glosses]\nzorbo = "zorby"', [], []),
        ("en/advice.toml", '[advice]\ntints = "zorby"', [], []),
        ("en/raw_text.toml", '[raw_text.training]\nspacy = "other"', [], []),
        ("en/raw_text.toml", '[raw_text]\ntitles = "Zorb"', ALL, []),
        ("it/raw_text.toml", '[raw_text]\ntitles = "Zorb"', [], []),
        ("en/tagger.npz", "another model", ALL, []),
        ("en/stress.dict.gz", "another table", ["ordering", "report"], []),
        ("it/predictor.toml", '[predictor]\nsyllable = "a"', [], ["ordering", "report"]),
        ("it/language.toml", '[kinds]\nzorb = { lemmas = "zorbo" }', [], ALL[1:]),
        ("it/language.toml", '[examples]\nnaa = "casa rossa bella"', [], ["report"]),
    ],
)
def test_shipped_data_redoes_only_the_stages_that_read_it(
    studies, tmp_path, monkeypatch, file, addition, english, italian
):
    code = file.partition("/")[0]
    shutil.copytree(PACKAGE / "language/folders" / code, tmp_path / code)
    if file.endswith(".toml"):  # This file is laid over all the others.
        (tmp_path / code / "changes.toml").write_text(addition)
        monkeypatch.setattr(loading, "_FURTHER", (*loading._FURTHER, "changes.toml"))
    else:
        (tmp_path / file).write_text(addition)
    monkeypatch.setitem(loading._built_in(), code, tmp_path / code)
    monkeypatch.setattr(loading, "_load_built_in", loading._load)
    assert (outdated(studies["en"]), outdated(studies["it"])) == (english, italian)


def test_a_changed_tagset_redoes_a_tagged_corpus(studies, monkeypatch):
    universal = tagsets.built_in()["universal"]
    changed = replace(universal, possessives=frozenset({"PART"}))
    monkeypatch.setitem(tagsets.built_in(), "universal", changed)
    assert (outdated(studies["en"]), outdated(studies["it"])) == ([], ALL)


def test_a_gloss_in_a_users_language_reaches_the_study_without_new_reading(tmp_path):
    folder = shutil.copytree(PACKAGE / "language/folders/it", tmp_path / "mine")
    settings = small_settings(CORPORA["it"], reading__language=str(folder))

    def run():
        return planning.run_study(settings, tmp_path / "out", until="tokenize", cluster=InProcess())

    shards = run().table("sources")["shard"]
    (folder / "glosses.toml").write_text('[glosses]\nzorbo = "zorby"')
    study = run()
    assert study.language.glosses == {"zorbo": "zorby"}
    assert study.table("sources")["shard"] == shards


def declared_parts(stage, is_raw):
    """Return the fields, such as `kinds` or `predictor.run`, that a stage's fingerprint covers."""
    parts = LANGUAGE_PARTS.get(stage, {})
    if stage == "tokenize":
        parts = keys.COMMON_PARTS | (keys.RAW_TEXT_PARTS if is_raw else {})
    fields = set()
    for name, inner in parts.items():
        fields |= {name} if inner is True else {f"{name}.{key}" for key in inner}
    return fields.union(*(declared_parts(earlier, is_raw) for earlier in STAGES[stage]))


@pytest.mark.parametrize("code", CORPORA)
def test_a_stage_reads_only_the_language_data_that_it_declares(code, tmp_path, monkeypatch):
    read = set()

    def watch(model, prefix, ignored):
        fields = model.model_fields.keys() - ignored

        def get(self, name):
            if name in fields:
                read.add(prefix + name)
            return object.__getattribute__(self, name)

        monkeypatch.setattr(model, "__getattribute__", get)

    def run_watched(job, run):
        read.clear()  # Planning looks at the language too.
        return run(job)

    watch(Language, "", {"code", "tagger_file", "predictor", "raw_text"})
    watch(type(loading.load_language(code).raw_text), "raw_text.", set())
    watch(type(loading.load_language(code).predictor), "predictor.", set())
    for stage in STAGES:
        module = stage_module(stage)
        monkeypatch.setattr(module, "run", lambda job, run=module.run: run_watched(job, run))
        planning.run_study(settings_for(code), tmp_path, until=stage, cluster=InProcess())
        declared = declared_parts(stage, is_raw=code == "en")
        assert {name for name in read if not declared & {name, name.split(".")[0]}} == set(), stage
