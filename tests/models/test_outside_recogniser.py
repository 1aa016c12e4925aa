import email
import io
import json
import wave

import numpy as np
import pytest

from models.outside.recogniser import ENDPOINT, OutsideRecogniser
from models.outside.server import Server
from models.recognition import Hint, Hypothesis
from tests.audio_server import HANG, audio_server

SOUND = np.full(8000, 0.5, np.float32)


class Local:
    def listen(self, samples):
        return self

    def read(self, hint, thorough=False):
        return [Hypothesis("local", 1, 1)]


def recogniser(url, timeout_s=30):
    server = Server(url, ENDPOINT, key_env="", timeout_s=timeout_s, proxy_for=lambda _: None)
    return OutsideRecogniser(server, Local(), model="m", language="en")


def heard(text, **scores):
    answer = {"text": text, "segments": [scores] if scores else None}
    return 200, "application/json", json.dumps(answer).encode()


def form(request):
    head = f"Content-Type: {request.headers['Content-Type']}\r\n\r\n".encode()
    parts = email.message_from_bytes(head + request.body).get_payload()
    return {
        part.get_param("name", header="content-disposition"): part.get_payload(decode=True)
        for part in parts
    }


def test_the_server_gets_a_wav_file_and_the_terms_and_is_not_asked_for_rivals():
    with audio_server(heard(" Where is\nthe Turner? ")) as server:
        utterance = recogniser(server.url).listen(SOUND)
        assert utterance.read(Hint(["Turner", "Monet"]))[0].text == "Where is the Turner?"
        utterance.read(Hint(["Turner"]), thorough=True)
    (request,) = server.requests
    fields = form(request)
    with wave.open(io.BytesIO(fields.pop("file"))) as file:
        assert file.getparams()[:4] == (1, 2, 16_000, 8000)
    assert request.path == "/v1/audio/transcriptions"
    assert fields == {
        "model": b"m", "language": b"en", "prompt": b"Turner, Monet",
        "response_format": b"verbose_json",
    }  # fmt: skip


def test_the_servers_doubt_is_passed_on():
    sure = heard("Thank you.", avg_logprob=-0.1, no_speech_prob=0.01)
    noise = heard("Thank you.", avg_logprob=-1.0, no_speech_prob=0.8)
    with audio_server(sure, noise) as server:
        first, second = (recogniser(server.url).listen(SOUND).read(None)[0] for _ in range(2))
    assert first.speech_log_odds > 0 > second.speech_log_odds


def test_a_model_that_refuses_to_give_scores_is_asked_for_them_once():
    with audio_server((400, "application/json", b"{}"), heard("Hello.")) as server:
        ears = recogniser(server.url)
        assert [ears.listen(SOUND).read(None)[0].text for _ in range(2)] == ["Hello."] * 2
    formats = [form(request)["response_format"] for request in server.requests]
    assert formats == [b"verbose_json", b"json", b"json"]


@pytest.mark.parametrize(
    "answer", [HANG, (401, "text/plain", b""), (200, "text/html", b"<p>Sign in"), heard(None)]
)
def test_the_local_model_stands_in_and_the_server_rests(answer):
    with audio_server(answer) as server:
        ears = recogniser(server.url, timeout_s=0.2)
        assert [ears.listen(SOUND).read(None)[0].text for _ in range(2)] == ["local"] * 2
    assert len(server.requests) <= 1


def test_the_server_is_left_to_tell_the_language_and_is_asked_again_only_for_another():
    german = json.dumps({"text": "Wo ist der Laden?", "language": "german"}).encode()
    with audio_server((200, "application/json", german), heard("Who is the lad?")) as server:
        utterance = recogniser(server.url).listen(SOUND)
        assert [*utterance.languages()] == ["de"]
        assert utterance.in_language("de").read(Hint(["Turner"]))[0].text == "Wo ist der Laden?"
        assert utterance.in_language("en").read(None)[0].text == "Who is the lad?"
    first, second = map(form, server.requests)
    assert not {"language", "prompt"} & {*first} and second["language"] == b"en"
