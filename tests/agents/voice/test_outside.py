"""The voice agent with a recognition server, in a simulated room."""

from agents.voice.outside import OutsideCore
from avatar.factories import voice
from avatar.kiosk.folder import open_kiosk
from bus.core import Job
from tests.agents.voice.room import Room, at_level
from tests.audio_server import audio_server
from tests.visitor import speak


def test_the_server_hears_a_visitor_off_the_shared_lane_and_whisper_once_it_fails(
    tmp_path, runtime, monkeypatch
):
    outputs, handle = [], OutsideCore.handle

    def watched(*arguments):
        outputs.extend(found := handle(*arguments))
        return found

    monkeypatch.setattr(OutsideCore, "handle", watched)
    with audio_server((200, "application/json", b'{"text": "Where is the shop?"}')) as server:
        (tmp_path / "kiosk.toml").write_text(f'[voice]\nurl = "{server.url}"\ntimeout_s = 10')
        (tmp_path / "answers.csv").write_text("id,questions,answer\nshop,Where is the shop?,Here.")
        kiosk = open_kiosk(tmp_path)
        runtime.store.fetch(*voice.models(kiosk))
        agents = {"voice": voice.load(kiosk, runtime)}

        def heard():
            room = Room(agents)
            room.hear(at_level(speak("Photos are welcome.")), then_ms=2000)
            return room.words()

        assert heard() == "Where is the shop?"
        assert None in [output.lane for output in outputs if isinstance(output, Job)]
        server.answers = [(503, "text/plain", b"")]
        assert heard().rstrip(".").lower() == "photos are welcome"
