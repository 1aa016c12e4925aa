import operator
import os
import re
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from avatar.research.corpus.pool import each_done
from avatar.research.replay import Replay, Replayer
from avatar.research.study.measures import Watched
from avatar.research.study.paired import compare
from bus.events import Introduction, Noise, Presence, Reply, Transcript, VoiceActivity
from tests.research.scripted import record, scripted

DOCS = Path(__file__).parents[2] / "docs" / "studies.md"


def visit_of(folder, play, **hello):
    def introduced(scene):
        scene.publish(Introduction(**hello))
        play(scene)

    return record(folder, scripted(introduced))[0]


def unseen(questions):
    """The first question is answered. By the second, nobody has been in view for too long."""

    def play(scene):
        scene.publish(Presence(people=0), "vision")
        for _ in range(questions):
            scene.asks().wait(12_000)
        scene.ends()

    return play


def make_corpus(folder):
    folder.mkdir()
    plays = [lambda scene: scene.visit(), unseen(2), unseen(4), unseen(3)]
    for number, (play, person) in enumerate(zip(plays, "1233", strict=True), 1):
        hello = {"participant": f"P0{person}", "condition": "seen" if number == 1 else "unseen"}
        visit_of(folder.parent / "made", play, **hello).rename(folder / f"P0{number}.mcap")


def test_the_worked_example_runs_as_written(tmp_path):
    make_corpus(tmp_path / "recordings")
    example = DOCS.read_text().split("\n## ")[1]
    programs = {"sh": ["sh", "-ec"], "python": [sys.executable, "-c"]}
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    env = os.environ | {"PATH": path, "XDG_CACHE_HOME": str(tmp_path / "cache")}
    *steps, (_, shown) = re.findall(r"```(\w+)\n(.*?)```", example, re.DOTALL)
    for language, code in steps:
        command = [*programs[language], code]
        done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
    assert done.stdout == shown

    tables = {str(f.relative_to(tmp_path)): pd.read_csv(f) for f in tmp_path.rglob("*.csv")}
    sessions = tables["summary/sessions.csv"]
    assert list(sessions.participant) == ["P01", "P02", "P03", "P03"]
    assert (list(sessions.answered), list(sessions.ignored)) == ([2, 1, 1, 1], [0, 1, 3, 2])
    assert list(sessions.cut_short) == [1, 0, 0, 0]
    other = tables["compared/sessions.csv"].query("side == 'B'")
    assert list(other.diverged_ms.notna()) == [False, True, True, True]
    assert other[["median_reply_ms", "overlap_ms", "interruptions"]].isna().all(axis=None)
    turns = tables["compared/turns.csv"].query("side == 'B' and participant == 'P02'")
    assert list(turns.diverged) == [False, True]
    ignored = tables["compared/comparison.csv"].set_index("measure").loc["ignored"]
    assert ignored.pairs == 3  # P03's two visits are one pair.
    assert ignored.difference == pytest.approx(np.mean([0, -1, -2.5]), abs=1e-4)
    assert "In 3 of 4 files" in (tmp_path / "compared" / "comparison.html").read_text()
    undescribed = {*sessions, *turns, *tables["scores.csv"]} - set(
        re.findall(r"\w+", DOCS.read_text())
    )
    assert undescribed <= {"understanding_ms", "waiting_ms", "thinking_ms", "synthesis_ms"}


def test_a_cough_is_an_interruption_and_the_pause_is_not_speech(tmp_path):
    def play(scene):
        scene.arrives().asks().wait(540)
        onset_ms = scene.driver.now_ms - 200
        voice = {"stretch": 9, "start_ms": onset_ms}
        scene.publish(VoiceActivity(speaking=True, end_ms=onset_ms + 200, **voice), "voice")
        scene.wait(500).publish(
            VoiceActivity(speaking=False, end_ms=onset_ms + 600, **voice), "voice"
        )
        scene.wait(100).publish(Noise(end_ms=onset_ms + 600, **voice), "voice")
        scene.wait(8000).asks().wait(8000).leaves()

    visit = Watched(Replayer().open(visit_of(tmp_path, play))).visit()
    greeting, coughed, whole = visit.turns
    assert (greeting.input, greeting.outcome) == ("other", "phrase")
    assert (coughed.outcome, coughed.playback, coughed.interruptions) == ("answered", "finished", 1)
    assert (coughed.decision_ms, coughed.reply_ms, coughed.overlap_ms) == (200, 200, 200)
    assert coughed.avatar_speech_ms == pytest.approx(whole.avatar_speech_ms, abs=60)
    session = visit.session
    assert (session.interruptions, session.cut_short, session.overlap_ms) == (1, 0, 200)
    assert session.voice_ms == 2600


def test_an_answer_that_was_never_worked_out_is_unknown(tmp_path):
    def play(scene):
        scene.publish(Presence(people=0), "vision")
        scene.asks().wait(12_000).asks("Is it raining?", Reply(deferred="weather"))
        scene.wait(9000).ends()

    (tmp_path / "open.toml").write_text("[rules.ignore_unattended_speech]\nenabled = false\n")
    visit = Watched(Replayer(matrix=tmp_path / "open.toml").open(visit_of(tmp_path, play))).visit()
    assert [turn.outcome for turn in visit.turns] == ["answered", "unknown"]


def test_what_people_wrote_stays_text(tmp_path, avatar_replay):
    def play(scene):
        scene.asks('=1+1,"x"\r\nZoë', Reply(text="@home", level="llm")).wait(9000).ends()

    file = visit_of(tmp_path, play, participant="+49", condition="-x")
    matrix = tmp_path / "<img src=x>$a.toml"
    matrix.touch()
    assert avatar_replay(file, "--summary", tmp_path, "--against", matrix).status == 0
    turn = pd.read_csv(tmp_path / "turns.csv").iloc[0]
    wanted = ["'+49", "'-x", '\'=1+1,"x"  Zoë', "'@home"]
    assert [turn.participant, turn.condition, turn.text, turn.reply] == wanted
    page = (tmp_path / "comparison.html").read_text()
    assert "<img" not in page and "&lt;img src=x&gt;$a.toml" in page


def test_a_corpus_goes_past_bad_files_and_resumes_what_is_unchanged(
    recording, tmp_path, avatar_replay, monkeypatch
):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    corpus, matrix = tmp_path / "corpus", tmp_path / "rules.toml"
    summary = corpus / "summary"
    (corpus / "day 2").mkdir(parents=True)
    for name in ("a.mcap", "c.mcap", "day 2/a.mcap"):
        shutil.copy(recording, corpus / name)
    for file in (corpus / "b.GIF", corpus / "notes.txt", matrix):
        file.touch()

    def run():
        result = avatar_replay(corpus, "--summary", summary, "--matrix", matrix, "--jobs", 2)
        assert (result.status, result.out) == (2, "") and "notes.txt" in result.err
        return re.findall(r"^\[\d/\d\] .*: (.*)$", result.err, re.MULTILINE)

    assert run() == ["done", "failed", "done", "done"]
    skipped = pd.read_csv(summary / "skipped.csv")
    assert [Path(file).name for file in skipped.file] == ["b.GIF", "notes.txt"]
    shutil.copy(Path(__file__).with_name("version-1.mcap"), corpus / "c.mcap")
    assert run() == ["done before", "failed", "done", "done before"]
    sessions = pd.read_csv(summary / "sessions.csv")
    assert list(sessions.answered) == [2, 1, 2]
    (corpus / "c.mcap").unlink()
    matrix.write_text("[rules.greet_on_arrival]\nenabled = false\n")
    assert run() == ["done", "failed", "done"]
    assert len(list((summary / ".parts").iterdir())) == 2


def test_a_crash_costs_only_its_own_item():
    assert dict(each_done(partial(operator.truediv, 6), range(3), jobs=1)) == {0: None, 1: 6, 2: 3}


def test_observed_speakers_have_gaps_and_overlap():
    def said(speaker, start_ms, end_ms):
        times = {"speaker": speaker, "stretch": 1, "start_ms": start_ms, "end_ms": end_ms}
        yield from (VoiceActivity(speaking=speaking, **times) for speaking in (True, False))
        yield Transcript(text="Yes.", **times)

    spans = [(1, 0, 3000), (2, 1000, 1200), (2, 2700, 4000), (1, 4500, 5000), (1, 6000, 7000)]
    events = [event for n, *times in spans for event in said(f"channel {n}", *times)]
    source = SimpleNamespace(start_ms=0, duration_ms=8000, faults=set())
    visit = Watched(Replay(source, None, lambda _: iter(events)), observed=True).visit()
    assert [turn.gap_ms for turn in visit.turns] == [None, -2000, -300, 500, None]
    assert [turn.overlap_ms for turn in visit.turns] == [500, 200, 300, 0, 0]
    session = visit.session
    assert (session.voice_ms, session.overlap_ms, session.answered) == (5500, 500, None)


@pytest.mark.parametrize("count", [2, 3, 12, 3000])
def test_intervals_agree_with_scipy(count):
    a, b = np.random.default_rng(count).normal(500, 80, (2, count))
    row = compare("ms", list(zip(a.tolist(), b.tolist(), strict=True)))
    assert (row.low, row.high) == pytest.approx(stats.ttest_rel(b, a).confidence_interval(), 1e-5)


def test_there_is_no_interval_without_a_spread():
    assert compare("n", [(1, 2)]).low is compare("n", [(1, 2), (4, 5)]).low is None
