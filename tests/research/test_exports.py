import csv
import json
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import av
import numpy as np
import pympi
import pytest
from playwright.sync_api import expect

from avatar.api import Audio, PlayedAudio, Recording, Replayer, export
from bus.events import Cue, Lips, Talker
from tests.research.scripted import record, scripted
from tests.web.browser import chromium, new_page, until

FIXTURE = Path(__file__).with_name("version-1.mcap")
MARKUP = "</script><script>document.title='run'</script><img src=x onerror=alert(1)> $film"
AWKWARD = ["=1+1", "@SUM(1)", MARKUP, 'café, "é"\x1b[2J\x00\nnext']


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    def play(scene):
        scene.arrives().publish(Cue(name="=door", fields={"text": "-2+3"}))
        for text in AWKWARD:
            scene.asks(text).wait(5000)

    return Replayer().open(*record(tmp_path_factory.mktemp("awkward"), scripted(play)))


@pytest.fixture(scope="module")
def overheard(tmp_path_factory):
    """Two faces move their lips in turn, and then a voice comes while both rest."""

    def report(scene, start_ms, *states):
        faces = tuple(
            Talker(id=id_, lips=lips, attention=0.9, x=0, y=0, distance_m=1, engaged=id_ == 1)
            for id_, lips in enumerate(states, 1)
        )
        scene.publish(Lips(faces=faces, start_ms=start_ms, end_ms=scene.driver.now_ms), "vision")

    def play(scene):
        scene.arrives()
        for moving in (1, 1, 2, 2, 2, 1, 0, 0, 0, 0, 0):
            states = ["moving" if face == moving else "resting" for face in (1, 2)]
            report(scene.wait(400), scene.driver.now_ms - 400, *states)
        wait = scene.wait

        def watch(ms):
            for step_ms in [200] * (ms // 200) + [ms % 200]:
                report(wait(step_ms), scene.driver.now_ms - step_ms, "resting", "resting")
            return scene

        scene.wait = watch
        scene.asks().wait(3000)

    return Replayer().open(*record(tmp_path_factory.mktemp("overheard"), scripted(play)))


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


def test_csv_keeps_formulas_as_text(awkward, tmp_path):
    export(awkward, tmp_path / "visit.csv")
    with (tmp_path / "visit.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    heard = [row for row in rows if row["type"] == "voice.transcript"]
    assert [row["text"] for row in heard] == ["'=1+1", "'@SUM(1)", *AWKWARD[2:]]
    assert [json.loads(row["fields"])["text"] for row in heard] == AWKWARD
    assert not any(cell.startswith(tuple("=+-@")) for row in rows for cell in row.values())


def test_the_terminal_gets_no_control_characters(awkward, avatar_replay):
    out = avatar_replay(awkward.path).out
    assert "[2J" in out
    assert all(line.isprintable() for line in out.split("\n"))


def test_an_elan_reader_opens_it_and_no_tier_overlaps_itself(awkward, tmp_path):
    export(awkward, tmp_path / "visit.eaf")
    eaf = pympi.Eaf(tmp_path / "visit.eaf")
    words = eaf.get_annotation_data_for_tier("voice: words")
    assert words[0] == (8000, 9000, "=1+1")
    assert words[2][2] == MARKUP
    assert "We close at six" in eaf.get_annotation_data_for_tier("speaker: speech")[1][2]
    for tier in eaf.get_tier_names():
        spans = eaf.get_annotation_data_for_tier(tier)
        assert all(start < end for start, end, _ in spans)
        assert all(one[1] <= following[0] for one, following in pairwise(spans))


def test_reports_of_lips_are_joined_into_spans_for_each_face(overheard, tmp_path):
    export(overheard, tmp_path / "visit.eaf")
    tier = pympi.Eaf(tmp_path / "visit.eaf").get_annotation_data_for_tier
    assert tier("vision: face 1 lips") == [(8000, 8800, "moving"), (10_000, 10_400, "moving")]
    assert tier("vision: face 2 lips") == [(8800, 10_000, "moving")]
    assert "lips resting" in tier("arbitrator: who spoke")[0][2]


def test_the_terminal_says_who_spoke_and_leaves_out_the_reports_of_lips(overheard, avatar_replay):
    out = avatar_replay(overheard.path).out
    assert "no known face; in view: lips resting, gaze 90%, 1.0 m away" in out
    assert "face 2" not in out


def test_the_page_says_why_a_turn_was_let_pass(overheard, tmp_path, browser):
    [ignored] = [e for e in overheard.events() if e.type == "decision" and e.turn]
    export(overheard, tmp_path / "visit.html")
    with new_page(browser) as page:
        page.goto((tmp_path / "visit.html").as_uri())
        page.locator(".row", has_text="ignore_other_voice").click()
        for text in ("When do you close?", "lips resting", f"Why it was let pass{ignored.value}"):
            expect(page.locator("#detail")).to_contain_text(text)


@pytest.mark.parametrize("suffix", [".mp4", ".webm"])
def test_the_film_has_both_voices_where_they_were(tmp_path, suffix):
    export(Replayer().open(FIXTURE), tmp_path / f"visit{suffix}")
    with av.open(tmp_path / f"visit{suffix}") as film:
        assert film.streams.video
        heard_ms = [f.time * 1000 for f in film.decode(audio=0) if np.ptp(f.to_ndarray()) > 0.1]
    loud = [m for m in Recording(FIXTURE).media() if hasattr(m, "pcm") and is_loud(m.pcm)]
    for voice in (Audio, PlayedAudio):
        onset_ms = next(media.start_ms for media in loud if isinstance(media, voice))
        assert min(abs(at_ms - onset_ms) for at_ms in heard_ms) < 100
    assert abs(heard_ms[0] - loud[0].start_ms) < 100


def is_loud(pcm):
    return np.ptp(np.frombuffer(pcm, np.int16) / 2**15) > 0.1


def test_elan_links_the_film_made_with_it(tmp_path):
    export(Replayer().open(FIXTURE), tmp_path / "visit.eaf", tmp_path / "visit.mp4")
    (link,) = pympi.Eaf(tmp_path / "visit.eaf").get_linked_files()
    assert link["RELATIVE_MEDIA_URL"] == "./visit.mp4"


def test_the_page_keeps_markup_as_text(awkward, tmp_path, browser):
    export(awkward, tmp_path / "visit.html")
    with new_page(browser) as page:
        page.goto((tmp_path / "visit.html").as_uri())
        page.locator(".turn", has_text="onerror").click()
        expect(page.locator("#detail")).to_contain_text(MARKUP)
        assert page.title() == awkward.path.name
        assert page.locator("img").count() == 0


def test_selecting_a_decision_explains_it_and_moves_the_film(tmp_path, browser):
    replay = Replayer().open(FIXTURE)
    stop = next(e for e in replay.events() if e.type == "decision" and e.action == "stop")
    export(replay, tmp_path / "visit.html")
    assert [path.name for path in tmp_path.iterdir()] == ["visit.html"]
    with new_page(browser) as page:
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.goto((tmp_path / "visit.html").as_uri())
        until(page, "film.videoWidth == 64")
        page.locator(f'#decisions [data-event="{stop.id}"]').click()
        assert stop.rivals
        for text in (stop.rule, "priority = ", "heard", stop.rivals[0].rule, stop.rivals[0].reason):
            expect(page.locator("#detail")).to_contain_text(text)
        until(page, f"!film.seeking && Math.abs(film.currentTime * 1000 - {stop.start_ms}) < 5")
        until(page, "playhead.style.getPropertyValue('--at') > 0.2")
        assert [url for url in requests if not url.startswith("data:")] == [page.url]


def test_a_speech_bar_is_explained_within_a_narrow_window(recording, tmp_path, browser):
    export(Replayer().open(recording), tmp_path / "visit.html")
    with new_page(browser, viewport={"width": 400, "height": 700}) as page:
        page.goto((tmp_path / "visit.html").as_uri())
        page.locator(".lane", has_text="speaker: speech").locator(".mark").last.click()
        for text in ("“We close at six in the evening.”", "answer_request"):
            expect(page.locator("#detail")).to_contain_text(text)
        expect(page.locator("#detail h2")).to_be_in_viewport()


@pytest.mark.parametrize(
    ("name", "cause"), [("visit.pdf", "suffix"), ("", "overwrite"), ("copy.mcap", "already")]
)
def test_a_wrong_export_is_refused_and_loses_nothing(
    recording, tmp_path, avatar_replay, name, cause
):
    before = recording.read_bytes()
    result = avatar_replay(recording, "--export", tmp_path / name if name else recording)
    assert result.status == 2
    assert cause in result.err
    assert recording.read_bytes() == before


def test_several_files_cannot_share_one_export(recording, tmp_path, avatar_replay):
    result = avatar_replay(recording, FIXTURE, "--export", tmp_path / "all.csv")
    assert result.status == 2
    assert "{name}.csv" in result.err


def test_the_worked_example(tmp_path):
    (tmp_path / "other.toml").write_text("[rules.pause_for_voice]\nenabled = false\n")
    example = Path(__file__).parents[2] / "examples" / "compare_rules.py"
    command = [sys.executable, example, tmp_path / "other.toml", FIXTURE]
    out = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert "'When do you close?' was answered in" in out
    assert "['pause'] becomes []" in out
