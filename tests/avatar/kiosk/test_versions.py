"""A worker that starts on a broken folder gets the last good version."""

import shutil
from dataclasses import replace

import pytest

from avatar.errors import InputError
from avatar.kiosk.folder import CONFIGS, open_kiosk
from avatar.kiosk.matrix import kiosk_matrix
from avatar.kiosk.versions import Versions, first_version
from avatar.processes.worker import AgentProcess
from models.runtime import Runtime


@pytest.fixture
def folder(tmp_path):
    ignored = shutil.ignore_patterns("__pycache__")
    return shutil.copytree(CONFIGS / "rental", tmp_path / "rental", ignore=ignored)


def restarted(folder, running=None):
    return Versions(folder, "test", Runtime(cache=folder.parent / "cache"), running)


@pytest.mark.parametrize(
    ("name", "typo", "named"),
    [
        ("answers.csv", b"id,questions,answer\na,Why?,", "answers.csv, row 2"),
        ("answers.csv", b"id,questions,answer,yes\na,Why?,So?,b", "answers.csv, row 2"),
        ("kiosk.toml", b"nmae = 'Desk'", "kiosk.toml"),
        ("matrix.toml", b"[rules.wave_back]\npriorty = 1", "matrix.toml"),
        ("skills/papers.py", b"def (", "skills/papers.py"),
        ("skills/_lease.py", b"def (", "skills/papers.py"),
        ("skills/new.py", b"def (", "skills/new.py"),
        ("listings.csv", b"caf\xe9", "skills/listings.py"),
        ("documents/new.pdf", b"%PDF-1.7\n", "documents/new.pdf"),
    ],
)
def test_a_typo_in_any_file_leaves_the_last_good_version(folder, name, typo, named):
    good, matrix = restarted(folder).read(), kiosk_matrix(open_kiosk(folder))
    restarted(folder).accept(good)
    (folder / name).write_bytes(typo)
    files = sorted(folder.rglob("*"))

    versions = restarted(folder)
    kept = versions.read_or_last_good(with_skills=True)
    assert str(folder / named) in versions.fault
    assert kept.kiosk == good.kiosk
    assert replace(kept.content, skills=()) == replace(good.content, skills=())
    before, after = ({s.id: s for s in each.content.skills} for each in (good, kept))
    assert list(after) == list(before)
    assert after["find_home"]("a flat in Lyon") == before["find_home"]("a flat in Lyon")
    with kept.as_folder() as copy:
        assert kiosk_matrix(copy) == matrix
    assert sorted(folder.rglob("*")) == files
    assert not list(folder.rglob("__pycache__"))


def test_kept_skills_still_work_in_the_real_folder(folder):
    restarted(folder).accept(restarted(folder).read())
    (folder / "answers.csv").write_text("")
    kept = restarted(folder).read_or_last_good(with_skills=True)
    (skill,) = (skill for skill in kept.content.skills if skill.id == "find_home")
    assert skill.function.__globals__["TABLE"] == folder / "listings.csv"


def test_a_folder_that_never_passed_is_refused_by_nlp_but_costs_no_other_agent(folder):
    (folder / "skills.py").write_text("import what_this_machine_lacks")
    assert restarted(folder).read_or_last_good(with_skills=False).content.rows
    restarted(folder).accept(first_version(open_kiosk(folder)))
    with pytest.raises(InputError, match=r"skills\.py, line 1"):
        restarted(folder).read_or_last_good(with_skills=True)


def test_a_restarted_worker_keeps_the_settings_that_its_engine_started_with(folder):
    running = open_kiosk(folder)
    (folder / "kiosk.toml").write_text('id = "other"\n[nlp]\nnames = ["Lyon"]')
    kiosk = restarted(folder, running).read().kiosk
    assert (kiosk.id, kiosk.settings.nlp.names) == (running.id, ("Lyon",))
    (folder / "kiosk.toml").write_text('language = "fr"')
    with pytest.raises(InputError, match="restart the kiosk to change its language"):
        restarted(folder, running).read()


@pytest.mark.parametrize("name", ["nlp", "voice", "arbitrator"])
def test_a_worker_on_its_own_machine_starts_as_the_same_kiosk(folder, name):
    (folder / "kiosk.toml").write_text('id = "desk"')
    restarted(folder).accept(restarted(folder).read())
    (folder / "kiosk.toml").write_text("id = desk")
    versions = restarted(folder)
    assert AgentProcess(name, versions, alone=True).kiosk.id == "desk"
    assert str(folder / "kiosk.toml") in versions.fault
