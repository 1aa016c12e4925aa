import numpy as np

from agents.voice.frame import Frame
from agents.voice.reverberation import sound_of
from tests.agents.voice.room import at_level, made_up_hall, placed, through
from tests.visitor import speak


def frames(sound, speech):
    blocks = sound[: len(sound) // 512 * 512].astype(np.float32).reshape(-1, 512)
    return [Frame(32 * at, block, speech, -20, -60) for at, block in enumerate(blocks)]


def test_a_room_rings_less_after_the_words_and_dry_speech_is_untouched():
    dry = at_level(speak("Could you tell me where the elevator is, and where I can park?"))
    wet = through(placed(made_up_hall(0.5), 3), dry)
    same, cleaned = sound_of(frames(wet, 0.99)), sound_of(frames(wet, 0.8))
    assert np.array_equal(same, wet[: len(same)].astype(np.float32))
    ringing = [each[len(dry) + 800 :].std() / each[: len(dry)].std() for each in (same, cleaned)]
    assert ringing[1] < 0.9 * ringing[0]
    assert np.isfinite(sound_of(frames(np.zeros(32_000), 0.8))).all()
