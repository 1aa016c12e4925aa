"""Holds a spoken conversation in agent mode against a llama.cpp server. Exits 1 on a miss.

llama-server -m MODEL.gguf --port 8080
python -m scripts.checks.check_agent http://127.0.0.1:8080
"""

import argparse
import asyncio
import sys
import tempfile
from pathlib import Path

from tests.agents.nlp.model_server import server_settings
from tests.clients import connect
from tests.live.engine import Engine
from tests.visitor import speak

SETTINGS = """[nlp]
mode = "agent"
max_tokens = 30
instructions = "You are a hotel's concierge. Answer in one short sentence, and ask a question."
"""
TURNS = (
    "Hello, I have just arrived.",
    "Can you book a table for tonight?",
    "Yes.",
    "Where can I go for a walk?",
    "Thank you for your help.",
)


async def converse(engine, sounds):
    answered = 0
    async with connect(engine.url) as client:
        for sound in sounds:
            client.skip()
            await client.say(sound)
            heard = await client.wait_for("transcript", final=True)
            start = await client.wait_for("speech.start")
            await client.wait_for("state", state="idle")
            utterance = client.utterances[start["utterance"]]
            print(f"{heard['text']!r}: {utterance.text!r}", flush=True)
            answered += bool(utterance.audible_at) and "answer just now" not in utterance.text
    return answered


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("url")
    url, sounds = parser.parse_args().url, [speak(text) for text in TURNS]
    with tempfile.TemporaryDirectory() as name:
        Path(name, "kiosk.toml").write_text(SETTINGS + server_settings(f"{url}/v1"))
        with Engine(name) as engine:
            answered = asyncio.run(converse(engine, sounds))
    print(f"The model answered {answered} of {len(TURNS)} turns aloud.")
    return 0 if answered == len(TURNS) else 1


if __name__ == "__main__":
    sys.exit(main())
