"""Tries streaming, cancellation and fallbacks against a llama.cpp server. Exits 1 on a miss.

llama-server -m MODEL.gguf --port 8080
python -m scripts.checks.check_llm http://127.0.0.1:8080
"""

import argparse
import asyncio
import sys
import tempfile
import time
from pathlib import Path

import httpx

from tests.agents.nlp.model_server import HANG, ModelServer, server_settings
from tests.clients import connect
from tests.live.engine import Engine

QUESTION = "Tell me a long story about a lighthouse keeper and her cat."
SETTINGS = '[nlp]\nllm_without_passages = true\ninstructions = "Tell it at length."\n'
DEADLINE_S = 8  # The default `llm_deadline_s`, and a second to speak.


async def first_words(client):
    client.skip()
    asked_at = time.monotonic()
    await client.send("text", text=QUESTION)
    start = await client.wait_for("speech.start")
    await client.until(lambda: client.utterances[start["utterance"]].audible_at)
    return start["text"], time.monotonic() - asked_at


async def is_writing(url):
    async with httpx.AsyncClient(trust_env=False) as http:
        return any(slot["is_processing"] for slot in (await http.get(f"{url}/slots")).json())


async def check(engine, url):
    async with connect(engine.url, microphone=False) as client:
        text, took_s = await first_words(client)
        print(f"  after {took_s:.1f} s: {text!r}")
        if url is None:
            return took_s < DEADLINE_S and text.startswith("Sorry")
        streamed = await is_writing(url)
        await client.send("text", text="Stop")
        await client.wait_for("speech.stop")
        await asyncio.sleep(0.5)
        cancelled = not await is_writing(url)
        print(f"  still writing at first sound: {streamed}; idle 0.5 s after a stop: {cancelled}")
        return took_s < DEADLINE_S and streamed and cancelled


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("url")
    url, met = parser.parse_args().url, True
    with (
        ModelServer(429) as busy,
        ModelServer([HANG]) as hung,
        tempfile.TemporaryDirectory() as name,
    ):
        Path(name, "answers.csv").write_text("id,questions,answer\nhours,When do you close?,Six.")
        for title, first, real in (
            ("429, then llama.cpp", busy, url),
            ("A hang, then llama.cpp", hung, url),
            ("Both down", busy, None),
        ):
            print(title)
            servers = server_settings(first.url, f"{real}/v1" if real else hung.url)
            Path(name, "kiosk.toml").write_text(SETTINGS + servers)
            with Engine(name) as engine:
                met &= asyncio.run(check(engine, real))
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
