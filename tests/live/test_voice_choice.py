import json

from tests.live.test_bad_input import next_of, open_socket


async def test_an_unknown_voice_gets_the_names_and_a_known_one_speaks(engine):
    async with await open_socket(engine.url) as socket:
        await socket.send(json.dumps({"type": "hello", "voice": "nobody"}))
        error = await next_of(socket, "error")
        assert error["message"] == "`voice` must be one of: en_US-ljspeech-medium."
        await socket.send(json.dumps({"type": "hello", "voice": "en_US-ljspeech-medium"}))
        await socket.send(json.dumps({"type": "text", "text": "When do you close?"}))
        assert (await next_of(socket, "speech.start"))["answers"] == ["hours"]
