"""How well the avatar knows who is speaking, and whether it is to the kiosk.

Every agent runs on the virtual clock, for the bundled museum, and every scene is composed. Four
clips of people saying one sentence are pasted on a picture of a room, with camera noise. A silent
visitor is a clip's resting frames, to and fro. Questions are synthesised and timed to the spoken
frames, masks, hands and beards are drawn, and a turned head is a warped picture. Bystanders are
as loud as the visitor. In the ten minutes of meeting talk, vision watches the silent visitor for
20 s, and its events are then repeated.
"""

import argparse
import itertools
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np

from agents.voice.frame import SAMPLES_PER_MS
from bus.events import Decision, Lips, Presence, TypedText
from models.runtime import Runtime
from scripts.targets import report
from tests import scenes
from tests.agents.voice.room import read_clip, read_table
from tests.scenes import CLIPS, LEFT, RIGHT, Person, Poster, Scene, from_across, said

QUESTIONS = {
    "What time do you close today?": "hours",
    "How much is a ticket?": "tickets",
    "Where can I get a coffee?": "cafe",
    "Where is the gift shop?": "shop",
    "Can I bring my dog?": "dogs",
}
SIDE_TALK = ("What do you want for dinner tonight?", "Did you call your mother back?")
ROOMS = ("studio", "auditorium", "hall", "church")
HARD_TO_SEE = (scenes.mask, scenes.black_mask, scenes.hand, scenes.beard, scenes.dark, scenes.small)
MOST_MEETING_REPLIES = 3
TARGETS = {
    "visitor answered": 0.98,
    "answered with sound 200 ms off": 0.98,
    "answered with lips hard to see": 0.98,
    "no reply to another voice": 0.9,
    "answer to a spoken question finished": 0.9,
    "answer to a typed question finished": 0.9,
    "the right one of two faces": 0.9,
    "only the visitor greeted, not the poster": 1,
    "next in the queue greeted in a new visit": 1,
}


class Lobby:
    def __init__(self, data, sample):
        self.data, self.sample = data, sample
        self._agents = scenes.load_agents(Runtime(device="cpu"))

    def some(self, cases):
        cases = list(cases)
        order = np.random.default_rng(0).permutation(len(cases))
        return [cases[index] for index in sorted(order[: self.sample])]

    def scene(self, *people, **camera):
        return Scene(self._agents, self.data, *people, **camera)

    def visit(self, name, look=np.asarray, **camera):
        visitor = Person(self.data, name, look=look)
        return self.scene(visitor, **camera).skip_greeting(), visitor

    def other_voices(self):
        """For each visitor: another clip's sound, a question, a call and a meeting."""
        segments = read_table(self.data / "turns" / "segments.tsv")
        segments = [s for s in segments if 1.5 < float(s["end_s"]) - float(s["start_s"]) < 4]
        for number, ((name, other), room, question) in enumerate(
            zip(neighbours(), ROOMS, QUESTIONS, strict=False)
        ):
            yield name, other, scenes.talking_clip(self.data, other)[1]
            yield name, f"{question} {room}", from_across(self.data, room, said(question))
            for kind in ("call", "meeting"):
                of_kind = [segment for segment in segments if segment["file"].startswith(kind)]
                segment = of_kind[number * len(of_kind) // len(CLIPS)]
                first, end = (round(16_000 * float(segment[edge])) for edge in ("start_s", "end_s"))
                sound = read_clip(self.data / "turns" / segment["file"])[first:end]
                yield name, f"{segment['file']} {room}", from_across(self.data, room, sound)


def neighbours():
    return itertools.pairwise([*CLIPS, next(iter(CLIPS))])


def with_questions(*choices):
    cases = zip(itertools.product(*choices), itertools.cycle(QUESTIONS))
    return [(*case, question) for case, question in cases]


def asks(scene, visitor, question, late_ms=0):
    scene.speaks(visitor, said(question), late_ms)
    return scene.answers() == [QUESTIONS[question]]


def visitor_speaks(lobby):
    """A clip's own sentence means nothing to a museum, so any reply to it counts."""
    for name in lobby.some(CLIPS):
        scene, visitor = lobby.visit(name)
        scene.speaks(visitor)
        yield "visitor answered", f"{name}, own sound", scene, bool(scene.replies())
    for name, question in lobby.some(with_questions(CLIPS)):
        scene, visitor = lobby.visit(name)
        yield "visitor answered", name, scene, asks(scene, visitor, question)


def sound_off_the_picture(lobby):
    for name, late_ms, question in lobby.some(with_questions(CLIPS, (-200, 200))):
        scene, visitor = lobby.visit(name)
        passed = asks(scene, visitor, question, late_ms)
        yield "answered with sound 200 ms off", f"{name}, {late_ms} ms late", scene, passed


def lips_hard_to_see(lobby):
    line = "answered with lips hard to see"
    for name, look, question in lobby.some(with_questions(CLIPS, HARD_TO_SEE)):
        scene, visitor = lobby.visit(name, look)
        yield line, f"{name}, {look.__name__}", scene, asks(scene, visitor, question)
    for name, question in lobby.some(with_questions(CLIPS)):
        scene, visitor = lobby.visit(name, frames_per_s=2)
        yield line, f"{name}, slow camera", scene, asks(scene, visitor, question)


def another_voice(lobby):
    for name, voice, sound in lobby.some(lobby.other_voices()):
        scene, _ = lobby.visit(name)
        scene.overhears(sound)
        yield "no reply to another voice", f"{name}, {voice}", scene, not scene.replies()


def another_voice_during_an_answer(lobby):
    question, voices = "What time do you close today?", list(lobby.other_voices())[::3]
    for how, (name, voice, sound) in itertools.product(("spoken", "typed"), lobby.some(voices)):
        scene, visitor = lobby.visit(name)
        if how == "typed":
            scene.driver.publish(TypedText(text=question))
        else:
            scene.speaks(visitor, said(question))
        scene.wait(1000)
        scene.hear(sound)
        scene.wait_for(scene.endings, 30_000)
        passed = scene.endings() == ["finished"] and len(scene.replies()) == 1
        yield f"answer to a {how} question finished", f"{name}, {voice}", scene, passed


def two_faces(lobby):
    for names, side, question in lobby.some(with_questions(neighbours(), (0, 1))):
        pair = [Person(lobby.data, name, at) for name, at in zip(names, (LEFT, RIGHT), strict=True)]
        scene, case = lobby.scene(*pair).skip_greeting(), f"{names[side]} of {names}"
        passed = asks(scene, pair[side], question) and scene.credits(pair[side])
        yield "the right one of two faces", case, scene, passed
        scene.wait(300)
        yield "whoever asked is looked at", case, scene, scene.looks_at(pair[side])


def meeting_talk(lobby):
    """Each of five meetings of 30 s, in each room."""
    meetings = sorted((lobby.data / "turns").glob("meeting_*.flac"))
    talk = [
        from_across(lobby.data, room, read_clip(path))[: 30_000 * SAMPLES_PER_MS]
        for room, path in lobby.some(itertools.product(ROOMS, meetings))
    ]
    scene, _ = lobby.visit(next(iter(CLIPS)))
    scene.start(np.concatenate(talk))
    scene.wait(20_000)
    rest_ms = 30_000 * len(talk) - 20_000 + scenes.SETTLE_MS
    scene.repeat_sight(20_000, rest_ms)
    scene.wait(rest_ms)
    replies = len(scene.decisions("say"))
    line = f"{len(talk) / 2:g} min of meetings: {replies} replies, at most {MOST_MEETING_REPLIES}"
    TARGETS[line] = 1
    yield line, "", scene, replies <= MOST_MEETING_REPLIES


def poster(lobby):
    for portrait, name in lobby.some(neighbours()):
        scene = lobby.scene(Poster(lobby.data, portrait, LEFT), light=scenes.changing_light)
        scene.wait(10_000)
        passed = not scene.greetings()
        scene.people.append(visitor := Person(lobby.data, name, RIGHT))
        scene.wait_for(scene.greetings, 5000)
        scene.wait(500)
        passed = passed and len(scene.greetings()) == 1 and scene.looks_at(visitor)
        yield "only the visitor greeted, not the poster", f"{portrait}, then {name}", scene, passed


def queue(lobby):
    """The next person has waited beside the first, or steps into their place after 1.5 s."""
    for (first, second), waited in lobby.some(zip(neighbours(), itertools.cycle((True, False)))):
        scene = lobby.scene(Person(lobby.data, first, LEFT)).skip_greeting()
        following = Person(lobby.data, second, RIGHT if waited else LEFT)
        if waited:
            scene.people.append(following)
            scene.wait(1500)
        del scene.people[0]
        scene.count_afresh().wait(1500)
        scene.people = [following]
        scene.wait_for(scene.greetings, 8000)
        passed = len(scene.greetings()) == len(scene.decisions("begin_visit")) == 1
        case = f"{first}, then {second}{', who waited' if waited else ''}"
        yield "next in the queue greeted in a new visit", case, scene, passed


def head_turned(lobby):
    for name, remark in lobby.some(zip(CLIPS, itertools.cycle(SIDE_TALK))):
        scene, visitor = lobby.visit(name)
        visitor.look = scenes.turned
        scene.speaks(visitor, said(remark))
        yield "no reply to talk with the head turned", name, scene, not scene.replies()
        scene.count_afresh().wait(2000)
        passed = asks(scene, visitor, "Where is the gift shop?")
        yield "a clear request with it turned is answered", name, scene, passed


ROWS = {
    row.__name__: row
    for row in (
        visitor_speaks,
        sound_off_the_picture,
        lips_hard_to_see,
        another_voice,
        another_voice_during_an_answer,
        two_faces,
        meeting_talk,
        poster,
        queue,
        head_turned,
    )
}


def describe(scene):
    """The turns, and the last changes in what vision reported."""
    lines = [
        f"{each.published_ms} ms {each.rule}: {each.turn.text!r} {each.turn.speaker}"
        for each in [d for d in scene.turns() if d.action != "ignore"][:8] or scene.turns()[:8]
    ]
    visits = [d for d in scene.of(Decision) if "visit" in d.action or "greet" in d.rule]
    lines.append("; ".join(f"{d.published_ms} ms {d.rule} {d.action}" for d in visits[-8:]))
    for kind, state in (
        (Presence, lambda event: f"{event.people} in view, visitor {event.visitor}"),
        (Lips, lambda event: " ".join(f"{face.id} {face.lips}" for face in event.faces)),
    ):
        changes = itertools.groupby(scene.of(kind), state)
        lines.append("; ".join([f"{next(run).start_ms} ms {now}" for now, run in changes][-8:]))
    return "".join(f"\n    {line}" for line in lines)


def run(row, lobby):
    passes = defaultdict(list)
    for line, case, scene, passed in row(lobby):
        passes[line].append(passed)
        if not passed:
            print(f"  missed {case or line}:{describe(scene)}", flush=True)
    return [
        report(line, sum(each), len(each), at_least=TARGETS.get(line, 0))
        for line, each in passes.items()
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds vision/, turns/ and rooms/")
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=list(ROWS))
    parser.add_argument("--sample", type=int, help="take only this many cases of each kind")
    arguments = parser.parse_args()
    if arguments.sample is not None and arguments.sample < 1:
        parser.error("--sample must be 1 or more")
    lobby = Lobby(arguments.data, arguments.sample)
    met = [met for row in arguments.rows for met in run(ROWS[row], lobby)]
    sys.exit(0 if all(met) else 1)


if __name__ == "__main__":
    main()
