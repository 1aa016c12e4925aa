"""How well the avatar takes turns with coughs, interruptions, pauses, babble and its own echo.

Every agent but vision runs on the virtual clock, for the bundled museum. The visitor's questions
and hums are synthesised, the echo is a delayed copy, and all other sounds are recordings.
"""

import argparse
import itertools
from pathlib import Path

import numpy as np

from agents.voice.frame import SAMPLES_PER_MS
from avatar.factories import recipe
from avatar.gateway.presenter import PresenterAgent
from avatar.kiosk.folder import open_kiosk
from bus.events import Decision, Playback, Status, TypedText
from models.runtime import Runtime
from tests.agents.voice.room import SPEECH_DB, Room, at_level, read_clip, read_labels
from tests.visitor import speak

LONG_QUESTION = "What should I see?"
HUMS = ("Mm.", "Hmm.", "Mmhm.", "Mm-hmm.", "Uh huh.", "Okay.", "Yeah.", "Right.", "I see.")
ECHO_DB = -20
ECHO_DELAYS_MS = (50, 150, 250)
PAUSES_MS = (300, 500, 800, 1200)
BABBLE_BELOW_SPEECH_DB = 10
SETTLE_MS = 2500  # For the longest silence that ends a turn, and the reply to it.
QUESTIONS = {  # The bar is where a pause goes.
    "What time do you | close today?": "hours",
    "How much is | a ticket?": "tickets",
    "Can you tell me | where the toilets are?": "toilets",
    "Where can I | get a coffee?": "cafe",
    "Is there somewhere | to leave my coat?": "cloakroom",
    "I would like to | see the dinosaurs.": "dinosaurs",
    "Am I allowed | to take photos?": "photos",
    "Where is the | gift shop?": "shop",
    "Can I bring | my dog?": "dogs",
    "Do you have | audio guides?": "audio_guide",
    "How do I get | to the train station?": "transport",
    "Is there a discount | for students?": "discounts",
}


class Lobby:
    def __init__(self, data, every):
        self.data, self._every = data, every
        kiosk, runtime = open_kiosk(), Runtime(device="cpu")
        self._agents = {"gateway": PresenterAgent()}
        for name in ("voice", "nlp", "arbitrator", "speaker"):
            for model in recipe(name).models(kiosk):
                runtime.store.fetch(model)
            self._agents[name] = recipe(name).load(kiosk, runtime)

    def enter(self, **acoustics):
        room = Room(self._agents, **acoustics)
        room.driver.publish(Status())
        room.wait(1000)
        return room

    def some(self, cases):
        return list(cases)[:: self._every]

    def clips(self, folder, **wanted):
        return {
            label["file"]: read_clip(self.data / folder / label["file"])
            for label in read_labels(self.data / folder)
            if all(label[column] in values for column, values in wanted.items())
        }


def statuses(room):
    return [event.status for event in room.of(Playback)]


def replies(room):
    return [decision.reply for decision in room.of(Decision) if decision.action == "say"]


def start_long_answer(room):
    room.driver.publish(TypedText(text=LONG_QUESTION))


def await_silence(room):
    for _ in range(60):
        room.wait(500)
        if statuses(room)[-1:] in (["finished"], ["stopped"]):
            return


def is_answered_with(room, answer):
    """By a reply that was left to play, and by no other."""
    cut = {event.utterance for event in room.of(Playback) if event.status == "stopped"}
    said = [d for d in room.of(Decision) if d.action == "say" and d.utterance not in cut]
    return [decision.reply.answers for decision in said] == [(answer,)]


def sounds_during_an_answer(lobby):
    sounds = lobby.clips("noise", label=("cough", "laughter", "sneeze"))
    sounds |= {hum: at_level(speak(hum)) for hum in HUMS}
    for name, sound in lobby.some(sounds.items()):
        room = lobby.enter()
        start_long_answer(room)
        room.wait(2000)
        room.hear(sound)
        await_silence(room)
        yield name, room, statuses(room)[-1] == "finished" and len(replies(room)) == 1


def stop(lobby, echo_db=None):
    clips = lobby.clips("speech", transcript=("stop",)).items()
    for (name, clip), turn in lobby.some(itertools.product(clips, range(len(ECHO_DELAYS_MS)))):
        room = lobby.enter(echo_db=echo_db, echo_ms=ECHO_DELAYS_MS[turn])
        start_long_answer(room)
        room.wait(1000 * (turn + 1))
        room.hear(clip, then_ms=SETTLE_MS)
        yield f"{name} {turn}", room, statuses(room)[-1] == "stopped" and len(replies(room)) == 1


def stop_over_echo(lobby):
    return stop(lobby, ECHO_DB)


def pauses_inside_a_question(lobby):
    for (text, answer), pause_ms in lobby.some(itertools.product(QUESTIONS.items(), PAUSES_MS)):
        first, second = text.split(" | ")
        room = lobby.enter()
        room.hear(at_level(speak(first)), then_ms=pause_ms)
        room.hear(at_level(speak(second)), then_ms=SETTLE_MS)
        yield f"{text} {pause_ms} ms", room, is_answered_with(room, answer)


def ask_questions(lobby, name, **acoustics):
    for text, answer in lobby.some(QUESTIONS.items()):
        room = lobby.enter(**acoustics)
        room.wait(4000 + 150 * len(text))  # So that each meets another part of the background.
        room.hear(at_level(speak(text.replace("| ", ""))), then_ms=SETTLE_MS)
        yield f"{name} {text}", room, is_answered_with(room, answer)


def questions_in_quiet(lobby):
    return ask_questions(lobby, "quiet")


def questions_over_babble(lobby):
    for name, babble in lobby.clips("noise", label=("babble",)).items():
        background = at_level(babble, SPEECH_DB - BABBLE_BELOW_SPEECH_DB)
        yield from ask_questions(lobby, name, background=background)


def no_reply_to_noise(lobby):
    for name, clip in lobby.some(lobby.clips("noise", words_possible=("no", "maybe")).items()):
        room = lobby.enter()
        room.hear(clip, then_ms=SETTLE_MS)
        yield name, room, not replies(room)


def a_minute_of_babble(lobby):
    """One reply is allowed."""
    for name, clip in lobby.some(lobby.clips("noise", words_possible=("yes",)).items()):
        room = lobby.enter()
        room.hear(np.resize(clip, 60_000 * SAMPLES_PER_MS), then_ms=SETTLE_MS)
        yield name, room, len(replies(room)) <= 1


def a_minute_of_own_echo(lobby):
    for delay_ms in lobby.some(ECHO_DELAYS_MS):
        room = lobby.enter(echo_db=ECHO_DB, echo_ms=delay_ms)
        while room.now_ms < 60_000:
            start_long_answer(room)
            await_silence(room)
        yield f"{delay_ms} ms", room, set(statuses(room)) == {"started", "finished"}


ROWS = {
    row.__name__: row
    for row in (
        sounds_during_an_answer,
        stop,
        stop_over_echo,
        pauses_inside_a_question,
        questions_in_quiet,
        questions_over_babble,
        no_reply_to_noise,
        a_minute_of_babble,
        a_minute_of_own_echo,
    )
}


def describe(room):
    heard = [f"{final.text} ({final.confidence:.2f})" for final in room.finals()]
    rules = [decision.rule for decision in room.of(Decision) if decision.channel == "speech"]
    return f"heard {heard}, answered {[reply.answers for reply in replies(room)]}, by {rules[:8]}"


def report(row, lobby):
    passes = []
    for case, room, passed in row(lobby):
        passes.append(passed)
        if not passed:
            print(f"  missed {case}: {describe(room)}", flush=True)
    print(f"{row.__name__.replace('_', ' ')}: {sum(passes)} of {len(passes)}", flush=True)


def run_rows(rows, description, folders):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help=f"the folder that holds {folders}")
    parser.add_argument("--rows", nargs="+", choices=rows, default=list(rows))
    parser.add_argument("--every", type=int, default=1, help="take only every Nth case")
    arguments = parser.parse_args()
    lobby = Lobby(arguments.data, arguments.every)
    for row in arguments.rows:
        report(rows[row], lobby)


if __name__ == "__main__":
    run_rows(ROWS, __doc__, "speech/ and noise/")
