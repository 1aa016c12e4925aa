"""What the visitor asks of the museum, and what the camera sees meanwhile."""

import io
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import av

from models.speech import Pcm
from tests.clients import FRAMES_PER_S
from tests.visitor import speak

_FACING_CLIP = "vision/talking/bbaf2n.mpg"


@dataclass
class Question:
    text: str
    answer: str  # The id of the right row.

    @cached_property
    def pcm(self) -> Pcm:
        return speak(self.text)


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


def questions(count: int, first: int = 0) -> list[Question]:
    """Their sound is made now, so that it takes no processor time from an engine later."""
    chosen = [QUESTIONS[(first + index) % len(QUESTIONS)] for index in range(count)]
    assert all(question.pcm.size for question in (WARM_UP, *chosen))
    return chosen


def facing_frames(data: Path, clip_name: str = _FACING_CLIP) -> list[bytes]:
    """JPEGs of a person who faces the camera, forwards then backwards so that they loop."""
    frames: list[bytes] = []
    with av.open(data / clip_name) as clip:
        stream = clip.streams.video[0]
        for index, frame in enumerate(clip.decode(stream)):
            if index * FRAMES_PER_S / stream.guessed_rate >= len(frames):
                jpeg = io.BytesIO()
                frame.to_image(width=640, height=480).save(jpeg, "JPEG", quality=80)
                frames.append(jpeg.getvalue())
    return frames + frames[-2:0:-1]
