"""How well the avatar takes turns in reverberant rooms, with its own loud echo or with babble.

The rooms are measured responses. The loudspeaker clips softly and is heard 6 dB below what it
plays, and the visitor stands a metre away. Every case is a new session.
"""

import itertools

import numpy as np

from agents.voice.frame import SAMPLES_PER_MS
from bus.events import Decision, VoiceActivity
from scripts.evaluations.eval_turns import (
    ECHO_DELAYS_MS,
    QUESTIONS,
    SETTLE_MS,
    await_silence,
    replies,
    run_rows,
    start_long_answer,
    statuses,
)
from tests.agents.voice.room import (
    SPEECH_DB,
    VISITOR_DB,
    at_level,
    loudspeaker_in,
    placed,
    read_clip,
    read_labels,
    through,
)
from tests.visitor import speak

ECHO_DB = -6
ANSWERS = 3
BABBLE_BELOW_SPEECH_DB = 15
ORDERS_A_ROOM = 10


def rooms(lobby):
    return {path.stem: read_clip(path) for path in sorted((lobby.data / "rooms").glob("*.flac"))}


def enter_with_echo(lobby, response, delay_ms):
    return lobby.enter(echo_db=ECHO_DB, echo_ms=delay_ms, loudspeaker=loudspeaker_in(response))


def from_a_metre(response, sound):
    return through(placed(response, VISITOR_DB), sound)


def three_answers_undisturbed(lobby):
    """One pause is allowed."""
    cases = itertools.product(rooms(lobby).items(), ECHO_DELAYS_MS)
    for (name, response), delay_ms in lobby.some(cases):
        room = enter_with_echo(lobby, response, delay_ms)
        for _ in range(ANSWERS):
            start_long_answer(room)
            await_silence(room)
            room.wait(SETTLE_MS)
        played = statuses(room)
        whole = played.count("finished") == len(replies(room)) == ANSWERS
        yield f"{name} {delay_ms} ms {played}", room, whole and played.count("paused") <= 1


def stop_over_echo(lobby):
    clips = lobby.clips("speech", transcript=("stop",)).items()
    cases = enumerate(itertools.product(rooms(lobby).items(), clips))
    for number, ((name, response), (file, clip)) in lobby.some(cases):
        delay_ms, after_ms = ECHO_DELAYS_MS[number % 3], 500 + 700 * (number % 4)
        room = enter_with_echo(lobby, response, delay_ms)
        start_long_answer(room)
        room.wait(after_ms)
        room.start(from_a_metre(response, clip))
        room.wait(1000 + SETTLE_MS)
        obeyed = statuses(room)[-1] == "stopped" and len(replies(room)) == 1
        yield f"{name} {delay_ms} ms {file} after {after_ms} ms", room, obeyed


def question_over_echo(lobby):
    cases = enumerate(zip(QUESTIONS.items(), itertools.cycle(rooms(lobby).items())))
    for number, ((text, answer), (name, response)) in lobby.some(cases):
        room = enter_with_echo(lobby, response, ECHO_DELAYS_MS[number % 3])
        start_long_answer(room)
        room.wait(2000)
        question = at_level(speak(text.replace("| ", "")))
        room.start(from_a_metre(response, question))
        room.wait(len(question) // SAMPLES_PER_MS + SETTLE_MS)
        yield f"{name} {text}", room, [reply.answers for reply in replies(room)[1:]] == [(answer,)]


def over_babble(lobby, response, sound):
    babble = read_clip(lobby.data / "noise" / "babble_coffee-shop.flac")
    babble = at_level(np.roll(babble, 7 * len(sound)), SPEECH_DB - BABBLE_BELOW_SPEECH_DB)
    room = lobby.enter(background=babble)
    room.wait(3000)
    room.start(from_a_metre(response, at_level(sound)))
    room.wait(len(sound) // SAMPLES_PER_MS)
    return room


def end_of_a_question_noticed(lobby):
    """The question is one stretch, and its end is noticed within 0.4 s."""
    cases = itertools.product(rooms(lobby).items(), QUESTIONS)
    for (name, response), text in lobby.some(cases):
        room = over_babble(lobby, response, speak(text.replace("| ", "")))
        end_ms = room.now_ms
        room.wait(SETTLE_MS)
        pauses = [
            each.published_ms - end_ms for each in room.of(VoiceActivity) if not each.speaking
        ]
        noticed = any(-200 < pause_ms <= 400 for pause_ms in pauses)
        yield f"{name} {text} {pauses}", room, noticed and len(room.finals()) == 1


def an_order_is_one_stretch(lobby):
    """Only the hearing is judged, as the museum sells no coffee."""
    labels = iter(read_labels(lobby.data / "orders"))
    cases = [(each, next(labels)) for each in rooms(lobby).items() for _ in range(ORDERS_A_ROOM)]
    for (name, response), label in lobby.some(cases):
        room = over_babble(lobby, response, read_clip(lobby.data / "orders" / label["file"]))
        room.wait(SETTLE_MS)
        ended = any(decision.turn for decision in room.of(Decision))
        yield f"{name} {label['file']}", room, ended and len(room.finals()) == 1


ROWS = {
    row.__name__: row
    for row in (
        three_answers_undisturbed,
        stop_over_echo,
        question_over_echo,
        end_of_a_question_noticed,
        an_order_is_one_stretch,
    )
}


if __name__ == "__main__":
    run_rows(ROWS, __doc__, "rooms/, speech/, noise/ and orders/")
