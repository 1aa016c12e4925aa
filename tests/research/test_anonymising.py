import itertools
import re
from pathlib import Path

import cv2
import msgspec
import numpy as np
import pytest
from mcap.reader import make_reader

from agents.vision.frames import decode
from avatar.api import InputError, Recording, Replayer, anonymise
from avatar.kiosk.folder import Kiosk, open_kiosk
from avatar.research.blanking import Blanker
from avatar.research.clip import Clip
from avatar.research.decisions import recorded_policy
from avatar.research.masking import Masker
from bus import events as ev
from bus.events import Card, Cue, Decision, Option, Reply, Video
from models.vision.faces import FaceModels
from models.vision.region import Region
from tests.research.scripted import Scene, record, rewrite, scripted

FIXTURE = Path(__file__).with_name("version-1.mcap")
SECRET = re.compile(rb"zebulon|quixley|987654321", re.IGNORECASE)
RULES = """
[rules.gate]
cues = [{ type = "door.badge", kind = "guest", floor = { at_least = 3 } }]
priority = 900
action = "say"
from_field = "name"
"""


def unpacked(path):
    with path.open("rb") as file:
        messages = make_reader(file).iter_messages()
        return path.read_bytes() + b"".join(message.data for *_, message in messages)


def decisions(path):
    events = Recording(path).events()
    return [(e.end_ms, e.rule, e.action) for e in events if isinstance(e, Decision)]


def types(scene, text, **proposed):
    typed = scene.publish(ev.TypedText(text=text))
    proposal = ev.Proposal(text=text, typed=True, steps=(f"keyword: {text}",), **proposed)
    scene.wait(10).publish(proposal.because(typed), "nlp")


def private_visit(scene):
    """It begins with words, so that they are in the snapshot too."""
    scene.publish(ev.Introduction(context="Guest Zebulon", participant="P07"))
    booking = Reply(deferred="book(Zebulon)", key="zebulon", needs=("reader.text",))
    options = tuple(
        Option(id=f"staff:{name}", label=name, number=n, reply=reply)
        for n, (name, reply) in enumerate([("Quixley", Reply(text="No")), ("Zebulon", booking)], 1)
    )
    question = Reply(
        text="Quixley or Zebulon?",
        options=options,
        question="choice",
        asks=("staff:Quixley",),
        pending="name=Zebulon",
    )
    scene.asks("I am Zebulon Quixley", question).wait(5000)
    types(scene, "the second", label="number", number=2, reply=Reply(text="Pardon?"))
    page = {"text": "Zebulon", "Quixley": [{"pin": 987654321}]}
    scene.publish(Cue(name="reader.text", fields=page), "reader")
    scene.publish(ev.ToolCall(call="1", name="book", arguments={"Zebulon": 987654321}), "nlp")
    booked = Reply(text="Booked, Zebulon.", cards=(Card(id="b", qr="Quixley"),), pending="")
    scene.publish(ev.Answer(utterance=2, reply=booked), "nlp")
    word = ev.Word(word="Zebulon.", start_ms=0, end_ms=400)
    scene.publish(ev.Marks(utterance=2, visemes=(), words=(word,)), "speaker")
    types(scene.wait(5000), "987654321", label="number", number=987654321, reply=booked)
    line = ev.Line(who="visitor", text="Quixley")
    scene.wait(5000).publish(ev.Handoff(question="Zebulon?", conversation=(line,)), "nlp")
    badge = {"kind": "guest", "floor": 987654321, "name": " Zebulon Quixley "}
    scene.publish(Cue(name="door.badge", fields=badge), "door")
    other = (ev.Alternative(text="Zebulon", confidence=0.2),)
    scene.wait(5000).publish(ev.Transcript(text="Quixley", alternatives=other), "voice")
    scene.publish(ev.Audio(pcm=b"\1\2" * 512))
    scene.wait(20_000).ends()


def test_no_word_is_left_and_the_same_decisions_replay(tmp_path):
    (tmp_path / "matrix.toml").write_text(RULES)
    kiosk = Kiosk.at(tmp_path, open_kiosk().settings)
    events = []
    private_visit(Scene(events.append, kiosk=kiosk))
    (source,) = record(tmp_path / "visits", events, kiosk)
    copy = tmp_path / "shared" / "copy.mcap"
    assert anonymise(source, copy) == []
    assert SECRET.search(unpacked(source))
    assert not SECRET.search(unpacked(copy))
    assert Replayer().open(copy).failure() is None
    assert decisions(copy) == decisions(source)
    assert {"sense", "think", "caption"} <= {action for *_, action in decisions(copy)}
    assert "gate" in {rule for _, rule, _ in decisions(copy)}
    opened = Recording(copy)
    assert (opened.header.anonymised, opened.header.participant) == (True, "P07")
    assert not opened.has_sound


def test_a_field_that_nobody_has_declared_safe_is_masked(recording):
    class Later(ev.Event, frozen=True, kw_only=True, tag="later"):
        note: str
        more: dict[str, int]

    masker = Masker(recorded_policy(Recording(recording)))
    masked = masker.mask(Later(note="Zebulon was here", more={"Quixley": 1}))
    assert (masked.note, masked.more) == ("[1] * *", {})


def test_a_folder_is_copied_and_all_output_comes_from_the_copies(tmp_path, avatar_replay):
    (tmp_path / "old.mcap").write_bytes(FIXTURE.read_bytes())
    out = tmp_path / "out"
    for _ in range(2):
        result = avatar_replay(tmp_path, "--anonymise", out, "--json")
        assert result.status == 0
    assert "no guarantee" in result.err
    assert "do you close" not in result.out
    assert b"do you close" in unpacked(FIXTURE)
    assert b"do you close" not in unpacked(out / "old.mcap")
    assert [path.name for path in out.iterdir()] == ["old.mcap"]
    assert decisions(out / "old.mcap") == decisions(FIXTURE)
    assert avatar_replay(out, "--verify").status == avatar_replay(FIXTURE, "--verify").status
    assert {each.type for each in Recording(out / "old.mcap").media()} == {"media/video"}
    assert avatar_replay(tmp_path / "old.mcap", "--anonymise", tmp_path).status == 2


def test_no_original_is_overwritten_and_no_change_is_sealed_anew(tmp_path):
    first, second = record(tmp_path, scripted(lambda scene: scene.visit().visit()))
    (tmp_path / "link.mcap").hardlink_to(first)
    before = first.read_bytes(), second.read_bytes()
    for target in (first, second, tmp_path / "link.mcap"):
        with pytest.raises(InputError, match="another folder"):
            anonymise(first, target)
    assert (first.read_bytes(), second.read_bytes()) == before
    altered = rewrite(first, tmp_path / "altered.mcap", lambda fields: fields | {"hops": 1})
    with pytest.raises(InputError, match="not as it was recorded"):
        anonymise(altered, tmp_path / "copy.mcap")


def test_a_face_is_covered_even_in_the_frames_that_miss_it(data, runtime):
    clip = Clip(data / "vision/talking/bbaf2n.mpg")
    frames = list(itertools.islice((e for e in clip.inputs() if isinstance(e, Video)), 5))
    models, picture = FaceModels(runtime), decode(frames[0])
    whole = Region.whole(picture)
    (face,) = models.search(picture, whole)
    dark = cv2.imencode(".jpg", np.zeros_like(picture))[1].tobytes()
    for index, jpeg in ((0, dark), (2, b"no picture"), (4, dark)):
        frames[index] = msgspec.structs.replace(frames[index], jpeg=jpeg)
    blanked = [decode(frame) for frame in Blanker(runtime).blank(frames)]
    assert len(blanked) == 4
    for each in blanked:
        assert not models.search(each, whole)
        assert np.abs(face.crop(each, 32, cv2.BORDER_REPLICATE) - 0.5).max() < 0.03
