"""What the visitor asks of the museum, and what the camera sees meanwhile."""

import io
import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import av
import numpy as np

from models.speech import Pcm
from tests.agents.voice.room import read_clip, read_labels
from tests.clients import FRAMES_PER_S, Utterance, audible_samples
from tests.visitor import PEAK, speak

_FACING_CLIP = "vision/talking/bbaf2n.mpg"
_TALKS_S = (0.9, 2.0)  # In each clip. A voice heard while the lips rest is taken for another's.


@dataclass
class Question:
    text: str
    answer: str  # The id of the right row or skill, if `holds` does not tell the right answer.
    holds: tuple[str, ...] = ()
    clip: Path | None = None  # A real voice, in place of the synthetic one.

    @cached_property
    def pcm(self) -> Pcm:
        if self.clip is None:
            return speak(self.text)
        sound = read_clip(self.clip)
        pcm = (sound * (PEAK / np.abs(sound).max())).astype(np.int16)
        return pcm[: audible_samples(pcm)[-1] + 1]

    def is_answered_by(self, utterance: Utterance) -> bool:
        if self.holds:
            return all(words in utterance.text for words in self.holds)
        return utterance.answers == [self.answer]


WARM_UP = Question("Good morning.", "hello")
# Every other one is not among the sheet's examples. The answers are short, to keep a run short.
QUESTIONS = (
    Question("Where are the toilets?", "toilets"),
    Question("Am I allowed to take photographs?", "photos"),
    Question("Can I bring my dog?", "dogs"),
    Question("Is there somewhere to leave my coat?", "cloakroom"),
    Question("Where is the exit?", "exit"),
    Question("Do you accept debit cards?", "payment"),
    Question("How long does a visit take?", "duration"),
    Question("Could you tell me where the elevator is?", "lifts"),
    Question("Can I talk to a person?", "staff"),
    Question("I think I have lost my wallet.", "lost_property"),
    Question("Do you have audio guides?", "audio_guide"),
    Question("Where would I find the blue whale?", "whale"),
    Question("Where can I change my baby?", "babies"),
    Question("Can I connect to the internet here?", "wifi"),
    Question("Where is the gift shop?", "shop"),
    Question("Where does the bus to the station stop?", "transport"),
    Question("Is there a student discount?", "discounts"),
    Question("What is the price of admission?", "tickets"),
    Question("When do you close?", "hours"),
    Question("Is there anywhere to park my car?", "parking"),
)


EXAMPLES, UNSEEN = QUESTIONS[::2], QUESTIONS[1::2]
# None of these is an example either.
FOR_A_SKILL = (
    Question("How much is it for three adults and two children?", "ticket_total", ("£46",)),
    Question("What would two students pay?", "ticket_total", ("£16",)),
    Question("How much for one adult and one senior?", "ticket_total", ("£20",)),
    Question("What is the total for four adults?", "ticket_total", ("£48",)),
    Question("How much would five children cost?", "ticket_total", ("£25",)),
)
FOR_A_DOCUMENT = (
    Question("When was the museum founded?", "document", ("1887",)),
    Question("Can I hire a hall for a wedding?", "document", ("250",)),
    Question("How many specimens are in the collection?", "document", ("two million",)),
    Question("How old must I be to volunteer?", "document", ("16 or older",)),
    Question("Is smoking allowed in the courtyard?", "document", ("vaping",)),
)


def orders(data: Path, count: int) -> list[Question]:
    """Real voices, the first in the folder. They have no transcripts, so the text is made up."""
    labels = read_labels(data / "orders")[:count]
    values = [tuple(json.loads(label["slots"]).values()) for label in labels]
    return [
        Question(f"Can I get a {' '.join(held)}?", "order", held, data / "orders" / label["file"])
        for label, held in zip(labels, values, strict=True)
    ]


def questions(count: int, first: int = 0) -> list[Question]:
    """Their sound is made now, so that it takes no processor time from an engine later."""
    chosen = [QUESTIONS[(first + index) % len(QUESTIONS)] for index in range(count)]
    assert all(question.pcm.size for question in (WARM_UP, *chosen))
    return chosen


def facing_frames(data: Path, clip_name: str = _FACING_CLIP) -> list[bytes]:
    """JPEGs of a person who talks to the camera, forwards then backwards so that they loop."""
    frames: list[bytes] = []
    with av.open(data / clip_name) as clip:
        stream = clip.streams.video[0]
        for index, frame in enumerate(clip.decode(stream)):
            if index * FRAMES_PER_S / stream.guessed_rate >= len(frames):
                jpeg = io.BytesIO()
                frame.to_image(width=640, height=480).save(jpeg, "JPEG", quality=80)
                frames.append(jpeg.getvalue())
    frames = frames[int(_TALKS_S[0] * FRAMES_PER_S) : int(_TALKS_S[1] * FRAMES_PER_S)]
    return frames + frames[-2:0:-1]
